-- Monthly prices, changes of size, links, and the stored index.

CREATE OR REPLACE VIEW standing_link AS
SELECT
    link.decision_id, link.old_product_id, link.new_product_id, link.is_confirmed, link.month,
    d.decided_by, d.decided_at
FROM link JOIN standing_decision d USING (decision_id);

-- Maps each product that continues another to the first of its line. A link counts if it stood in
-- the release from which its month is read, so a later one cannot move a frozen figure.
-- The rows that are `is_live` ignore freezes.
CREATE OR REPLACE VIEW series_as_of AS
SELECT r.release_id AS as_of, line.product_id, line.series_id, is_live
FROM release r
CROSS JOIN (VALUES (false), (true)) reading (is_live)
CROSS JOIN LATERAL (
    WITH RECURSIVE counted AS (
        SELECT DISTINCT ON (new_product_id) new_product_id, old_product_id
        FROM link
        JOIN decision_span d USING (decision_id)
        LEFT JOIN (SELECT * FROM freeze_as_of WHERE as_of = r.release_id AND NOT is_live) frozen
            USING (month)
        WHERE is_confirmed
            AND holds(d.from_release, d.to_release, coalesce(frozen.release_id, r.release_id))
        ORDER BY new_product_id, link.decision_id
    ), line (product_id, series_id) AS (
        SELECT * FROM counted WHERE old_product_id NOT IN (SELECT new_product_id FROM counted)
        UNION
        SELECT new_product_id, series_id FROM line JOIN counted ON old_product_id = product_id
    )
    SELECT * FROM line
) line;

-- The listing, and with it the category and code, is that of the month's last price.
CREATE OR REPLACE VIEW snapshot_month AS
SELECT
    release_id, only_month, is_frozen, month, retailer_id, product_id, currency, unit,
    count(*)::integer AS days,
    min(observed_on) AS first_day,
    max(observed_on) AS last_day,
    -- Not from unit_price, which is rounded.
    avg(ln(price::float8 / coalesce(quantity::float8, 1))) AS log_price,
    avg(ln(price::float8)) AS log_pack_price,
    avg(quantity)::float8 AS quantity,
    (max(ARRAY[observed_on - month, listing_id]))[2] AS listing_id
FROM snapshot_observation
GROUP BY product_id, release_id, only_month, is_frozen, month, retailer_id, currency, unit;

CREATE OR REPLACE VIEW pub.monthly_price AS
SELECT
    m.month,
    r.retailer,
    m.product_id,
    coalesce(s.series_id, m.product_id) AS series_id,
    l.sku,
    n.name,
    exp(m.log_price) AS price,
    m.currency,
    m.unit,
    m.quantity,
    exp(m.log_pack_price) AS pack_price,
    m.days,
    a.category_id,
    c.label AS category_label,
    k.code,
    m.release_id,
    m.is_frozen
FROM snapshot_month m
-- Outer joins, though all match: the planner takes inner ones to drop most of the rows.
LEFT JOIN retailer r USING (retailer_id)
LEFT JOIN listing l ON l.listing_id = m.listing_id
LEFT JOIN name n USING (name_id)
LEFT JOIN assignment a
    ON a.name_id = l.name_id AND holds(a.from_release, a.to_release, m.release_id)
LEFT JOIN category_version c
    ON c.category_id = a.category_id AND holds(c.from_release, c.to_release, m.release_id)
LEFT JOIN listing_code k
    ON k.listing_id = l.listing_id AND holds(k.from_release, k.to_release, m.release_id)
LEFT JOIN (
    SELECT * FROM series_as_of WHERE as_of = (SELECT max(release_id) FROM release) AND NOT is_live
) s ON s.product_id = m.product_id
WHERE m.only_month IS NOT NULL;

CREATE OR REPLACE VIEW pub.coverage AS
SELECT
    month,
    retailer,
    category_id,
    category_label,
    count(DISTINCT product_id) AS products,
    sum(days) AS prices,
    count(DISTINCT product_id) FILTER (WHERE unit IS NOT NULL) AS with_size,
    count(DISTINCT product_id) FILTER (WHERE code IS NOT NULL) AS with_code,
    count(DISTINCT series_id) FILTER (WHERE is_matched) AS matched
FROM (
    SELECT *, count(*) OVER (
        PARTITION BY series_id, currency, unit ORDER BY month
        RANGE BETWEEN '1 month' PRECEDING AND '1 month' PRECEDING
    ) > 0 AS is_matched
    FROM pub.monthly_price
) prices
GROUP BY month, retailer, category_id, category_label;

CREATE OR REPLACE VIEW pub.size_change AS
SELECT
    observed_on, retailer, product_id, sku, old_name, name, old_quantity, quantity, unit,
    old_price, price,
    CASE WHEN currency IS NOT DISTINCT FROM old_currency
        THEN round(100 * (price * old_quantity / (old_price * quantity) - 1), 2)
    END AS unit_price_change,
    category_id, category_label, code
FROM (
    SELECT
        *,
        lag(name) OVER history AS old_name,
        lag(quantity) OVER history AS old_quantity,
        lag(price) OVER history AS old_price,
        lag(currency) OVER history AS old_currency
    FROM pub.price
    WHERE quantity > 0 AND product_id IN (
        SELECT product_id FROM observation GROUP BY product_id HAVING min(quantity) < max(quantity)
    )
    WINDOW history AS (PARTITION BY product_id, unit ORDER BY observed_on)
) sized
WHERE quantity <> old_quantity;

CREATE OR REPLACE VIEW pub.link AS
SELECT
    k.old_product_id, k.new_product_id, k.is_confirmed, k.month, k.decision_id, k.decided_by,
    k.decided_at, young.retailer, old.name AS old_name, young.name AS new_name
FROM standing_link k
LEFT JOIN pub.product old ON old.product_id = k.old_product_id
LEFT JOIN pub.product young ON young.product_id = k.new_product_id;

CREATE OR REPLACE VIEW pub.link_suggestion AS
SELECT
    s.old_product_id, s.new_product_id, s.score, r.retailer,
    old_name.name AS old_name, new_name.name AS new_name, s.last_seen, s.first_seen,
    s.old_quantity, s.new_quantity, s.unit, s.price_change
FROM link_suggestion s
JOIN product p ON p.product_id = s.new_product_id
JOIN retailer r USING (retailer_id)
JOIN listing old ON old.listing_id = s.old_listing_id
JOIN name old_name ON old_name.name_id = old.name_id
JOIN listing young ON young.listing_id = s.new_listing_id
JOIN name new_name ON new_name.name_id = young.name_id
WHERE (s.old_product_id, s.new_product_id)
        NOT IN (SELECT old_product_id, new_product_id FROM standing_link)
    AND s.old_product_id NOT IN (SELECT old_product_id FROM standing_link WHERE is_confirmed)
    AND s.new_product_id NOT IN (SELECT new_product_id FROM standing_link WHERE is_confirmed);

CREATE OR REPLACE VIEW pub.price_index AS
SELECT
    v.method, v.grouped_by, v.group_id, v.group_label, v.period, v.index, v.matched,
    EXISTS (
        SELECT FROM freeze_as_of WHERE as_of = r.release_id AND month = v.period
    ) AS is_frozen,
    r.release_id
FROM index_value v CROSS JOIN index_refresh r;

CREATE OR REPLACE VIEW pub.index_mover AS
SELECT
    m.grouped_by, m.group_id, m.period, r.retailer,
    CASE WHEN g.title IS NULL THEN l.product_id END AS product_id, coalesce(g.title, n.name) AS name,
    m.previous_price, m.price, m.currency, m.unit, m.contribution, m.is_size_change,
    m.product_group_id
FROM index_mover m
LEFT JOIN product_group g USING (product_group_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
JOIN product p USING (product_id)
JOIN retailer r USING (retailer_id);
