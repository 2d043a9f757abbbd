CREATE OR REPLACE VIEW pub.product AS
SELECT
    s.product_id,
    r.retailer,
    l.sku,
    n.name,
    s.first_seen,
    s.last_seen,
    a.category_id,
    a.category_label,
    a.confidence,
    a.is_outlier,
    c.code,
    t.title AS code_title,
    c.source AS code_source,
    coalesce(CASE WHEN c.source <> 'model' THEN c.code END, g.codes[1], c.code) AS suggested_code,
    a.parent_label,
    CASE WHEN a.source = 'unusable' THEN 'the name has no usable word' END AS uncategorised_reason,
    a.mac_cluster,
    a.a2snmf_cluster,
    l.brand,
    l.size,
    l.retailer_category,
    p.url,
    coalesce(c.status, 'open') AS code_status,
    k.kind,
    a.section_label,
    p.gtin,
    m.article_id
FROM product_state s
JOIN product p USING (product_id)
JOIN retailer r USING (retailer_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN live_assignment a USING (name_id)
LEFT JOIN live_code c USING (listing_id)
LEFT JOIN active_taxon t USING (code)
LEFT JOIN suggestion g USING (name_id)
LEFT JOIN name_kind k USING (name_id)
LEFT JOIN article_member m ON m.product_id = s.product_id AND m.to_release IS NULL;

CREATE OR REPLACE VIEW pub.price AS
SELECT
    o.observed_on,
    r.retailer,
    o.product_id,
    l.sku,
    n.name,
    o.price,
    o.currency,
    o.quantity,
    o.unit,
    o.unit_price,
    a.category_id,
    a.category_label,
    c.code,
    o.is_multibuy,
    o.regular_price
FROM live_observation o
JOIN feed f ON f.feed_id = o.feed_id
JOIN retailer r USING (retailer_id)
JOIN listing l ON l.listing_id = o.listing_id
JOIN name n USING (name_id)
LEFT JOIN live_assignment a USING (name_id)
LEFT JOIN live_code c ON c.listing_id = o.listing_id
WHERE o.has_price AND NOT EXISTS (
    SELECT FROM exclusion x
    WHERE x.feed_id = o.feed_id AND x.product_id = o.product_id AND x.to_release IS NULL
);

-- The prices that pub.price averages. Of a store's prices in several feeds, the one that stands.
CREATE OR REPLACE VIEW pub.store_price AS
SELECT observed_on, retailer, store, product_id, sku, name, price, currency, regular_price
FROM (
    SELECT
        f.observed_on, r.retailer, s.store, s.product_id, l.sku, n.name, s.price, o.currency,
        s.regular_price,
        rank() OVER (
            PARTITION BY f.observed_on, r.retailer, s.product_id, s.store
            ORDER BY f.precedence DESC, f.feed_id
        ) AS place
    FROM store_price s
    JOIN feed f USING (feed_id)
    JOIN feed_validity v ON v.feed_id = s.feed_id AND v.to_release IS NULL
    JOIN observation o
        ON (o.product_id, o.observed_on, o.feed_id) = (s.product_id, f.observed_on, s.feed_id)
    JOIN retailer r USING (retailer_id)
    JOIN listing l ON l.listing_id = o.listing_id
    JOIN name n USING (name_id)
    WHERE NOT EXISTS (
        SELECT FROM exclusion x
        WHERE x.feed_id = s.feed_id AND x.product_id = s.product_id AND x.to_release IS NULL
            AND (x.is_conflict OR x.row_count >= o.stores)
    )
) offers
WHERE store IS NULL OR place = 1;

CREATE OR REPLACE VIEW pub.category AS
SELECT
    c.category_id,
    c.label,
    c.keywords,
    c.examples,
    coalesce(members.product_count, 0) AS product_count,
    c.parent_label,
    coalesce(c.section_label, c.parent_label) AS section_label
FROM category_version c
LEFT JOIN (
    SELECT a.category_id, count(*) AS product_count
    FROM product_state s
    JOIN listing l USING (listing_id)
    JOIN assignment a ON a.name_id = l.name_id AND a.to_release IS NULL
    GROUP BY a.category_id
) members USING (category_id)
WHERE c.to_release IS NULL;

CREATE OR REPLACE VIEW pub.assignment_history AS
SELECT
    n.name,
    a.category_id,
    a.source,
    a.confidence,
    a.is_outlier,
    a.mac_cluster,
    a.a2snmf_cluster,
    a.from_release,
    a.to_release
FROM assignment a
JOIN name n USING (name_id);

CREATE OR REPLACE VIEW pub.category_history AS
SELECT category_id, label, keywords, examples, parent_label, from_release, to_release
FROM category_version;

CREATE OR REPLACE VIEW pub.category_event AS
SELECT release_id, category_id, event, other_category_id FROM category_event;
