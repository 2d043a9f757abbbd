-- Articles, their prices, and the pairs that wait for a person.

CREATE OR REPLACE VIEW standing_pair_verdict AS
SELECT decision_id, product_id, other_id, is_same FROM pair_verdict v
WHERE NOT EXISTS (SELECT FROM decision WHERE undoes = v.decision_id);

-- A price is current if it is at most a month older than the newest of any shop.
CREATE OR REPLACE VIEW current_days AS
SELECT max(observed_on) - 31 AS since FROM feed JOIN feed_validity USING (feed_id) WHERE to_release IS NULL;

-- The rows of pub.price, in a form that suits looking up one product's.
CREATE OR REPLACE VIEW standing_price AS
SELECT product_id, observed_on, price, currency, quantity, unit, unit_price FROM live_observation o
WHERE has_price AND (
    SELECT true FROM exclusion WHERE feed_id = o.feed_id AND product_id = o.product_id AND to_release IS NULL
) IS NULL;

CREATE OR REPLACE VIEW pub.article_product AS
SELECT
    m.article_id, m.product_id, r.retailer, n.name, o.observed_on, o.price, o.currency, o.quantity,
    o.unit, o.unit_price,
    coalesce(o.observed_on >= (SELECT since FROM current_days), false) AS is_current,
    m.partner_id AS joined_to, m.score, m.reason
FROM article_member m
JOIN product_state s USING (product_id)
JOIN product p USING (product_id)
JOIN retailer r USING (retailer_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN LATERAL (
    SELECT observed_on, price, currency, quantity, unit, unit_price FROM standing_price
    WHERE product_id = m.product_id AND observed_on <= s.last_seen
    ORDER BY observed_on DESC
    LIMIT 1
) o ON true
WHERE m.to_release IS NULL;

-- Current prices in the article's commonest currency. If one has no size, all are for a pack.
CREATE OR REPLACE VIEW pub.article AS
WITH whole AS NOT MATERIALIZED (
    SELECT
        article_id, min(product_id) AS product_id, count(*) AS products,
        count(DISTINCT retailer_id) AS shops, min(first_seen) AS first_seen, max(last_seen) AS last_seen
    FROM article_member JOIN product_state USING (product_id) JOIN product USING (product_id)
    WHERE to_release IS NULL
    GROUP BY article_id
)
SELECT
    w.article_id, p.name, p.category_id, p.category_label, w.products, w.shops, w.first_seen,
    w.last_seen, c.currency, c.unit,
    CASE WHEN c.unit IS NULL THEN c.packs[1] ELSE c.units[1] END AS lowest_unit_price,
    CASE WHEN c.unit IS NULL THEN c.packs[2] ELSE c.units[2] END AS highest_unit_price,
    CASE WHEN c.unit IS NULL THEN c.cheapest_pack ELSE c.cheapest_unit END AS cheapest_retailer
FROM whole w
CROSS JOIN LATERAL (
    SELECT name, category_id, category_label FROM pub.product WHERE product_id = w.product_id LIMIT 1
) p
LEFT JOIN LATERAL (
    SELECT
        currency, CASE WHEN count(unit_price) = count(*) AND min(unit) = max(unit) THEN min(unit) END AS unit,
        ARRAY[min(price), max(price)] AS packs, ARRAY[min(unit_price), max(unit_price)] AS units,
        (array_agg(retailer ORDER BY price, retailer))[1] AS cheapest_pack,
        (array_agg(retailer ORDER BY unit_price, retailer))[1] AS cheapest_unit
    FROM pub.article_product
    WHERE article_id = w.article_id AND is_current
    GROUP BY currency
    ORDER BY count(*) DESC, currency
    LIMIT 1
) c ON true;

CREATE OR REPLACE VIEW pub.article_price AS
SELECT
    m.article_id, p.observed_on, p.retailer, p.product_id, p.name, p.price, p.currency, p.quantity,
    p.unit, p.unit_price
FROM article_member m JOIN pub.price p USING (product_id)
WHERE m.to_release IS NULL;

-- A pair waits until its articles are one, a person parts them, or one shop sells both at once.
CREATE OR REPLACE VIEW pub.article_suggestion AS
SELECT
    d.product_id, d.other_id AS other_product_id, d.score, d.reason, a.retailer, a.name, a.price,
    b.retailer AS other_retailer, b.name AS other_name, b.price AS other_price
FROM doubtful_pair d
CROSS JOIN LATERAL (SELECT * FROM pub.article_product WHERE product_id = d.product_id LIMIT 1) a
CROSS JOIN LATERAL (SELECT * FROM pub.article_product WHERE product_id = d.other_id LIMIT 1) b
WHERE a.article_id <> b.article_id AND (
    SELECT true
    FROM (article_member JOIN product_state USING (product_id) JOIN product USING (product_id)) x,
        (article_member JOIN product_state USING (product_id) JOIN product USING (product_id)) y
    WHERE x.article_id = a.article_id AND x.to_release IS NULL
        AND y.article_id = b.article_id AND y.to_release IS NULL
        AND (
            (x.retailer_id = y.retailer_id AND x.first_seen <= y.last_seen AND y.first_seen <= x.last_seen)
            OR EXISTS (
                SELECT FROM standing_pair_verdict
                WHERE NOT is_same AND product_id = least(x.product_id, y.product_id)
                    AND other_id = greatest(x.product_id, y.product_id)
            )
        )
    LIMIT 1
) IS NULL;

CREATE OR REPLACE VIEW pub.price_level AS
SELECT
    nullif(v.category_id, 0) AS category_id, c.label AS category_label, r.retailer, v.currency,
    v.level, v.articles, f.release_id
FROM price_level v
CROSS JOIN price_level_refresh f
JOIN retailer r USING (retailer_id)
LEFT JOIN category_version c
    ON c.category_id = v.category_id AND holds(c.from_release, c.to_release, f.release_id);
