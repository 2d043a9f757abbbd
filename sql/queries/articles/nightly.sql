-- name: state
-- It changes with anything that would make a run's joins stale.
SELECT concat_ws(
    ' ',
    (SELECT max(from_release) FROM article_member),
    (SELECT max(to_release) FROM article_member),
    (SELECT md5(string_agg(DISTINCT decision_id::text, ',')) FROM standing_pair_verdict),
    (SELECT md5(string_agg(feed_id::text, ',' ORDER BY feed_id)) FROM wanted_feed)
);

-- name: create_tonight
-- The products as they will be once the waiting feeds are published.
CREATE TEMP TABLE tonight ON COMMIT DROP AS
WITH arriving AS (
    SELECT
        product_id, min(observed_on) AS first_seen, max(observed_on) AS last_seen,
        max((observed_on - DATE '0001-01-01')::bigint << 32 | listing_id) & 4294967295 AS listing_id
    FROM observation
    WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
    GROUP BY product_id
), seen AS (
    SELECT
        product_id, least(a.first_seen, s.first_seen) AS first_seen,
        greatest(a.last_seen, s.last_seen) AS last_seen,
        CASE
            WHEN s.listing_id IS NULL OR (a.last_seen, a.listing_id) > (s.last_seen, s.listing_id)
            THEN a.listing_id::integer ELSE s.listing_id
        END AS listing_id
    FROM arriving a FULL JOIN product_state s USING (product_id)
)
SELECT
    seen.*, retailer_id, p.gtin, article_id, k.keys,
    article_id IS NULL OR (seen.listing_id, p.gtin) IS DISTINCT FROM (k.listing_id, k.gtin) AS is_changed
FROM seen
JOIN product p USING (product_id)
LEFT JOIN matched_product k USING (product_id)
LEFT JOIN (SELECT product_id, article_id FROM article_member WHERE to_release IS NULL) m USING (product_id);

-- name: drop_withdrawn
-- A misread product must not keep its correction out of an article.
DELETE FROM tonight t
WHERE product_id IN (
    SELECT product_id FROM observation
    WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
) AND NOT EXISTS (
    SELECT FROM observation WHERE product_id = t.product_id AND feed_id IN (SELECT feed_id FROM wanted_feed)
);

-- name: count_tonight
SELECT
    count(*) AS products, count(*) FILTER (WHERE is_changed) AS changed,
    count(*) FILTER (WHERE keys IS NULL AND NOT is_changed) AS unread,
    min(retailer_id) < max(retailer_id) AS has_shops,
    (SELECT coalesce(max(article_id), 0) FROM article_member) AS last_article
FROM tonight;

-- name: analyse_tonight
ANALYZE tonight (product_id, listing_id, article_id, is_changed);

-- name: barcodes
SELECT product_id, listing_id, gtin, coalesce(article_id, 0) AS article_id, is_changed FROM tonight
WHERE is_changed OR gtin IS NOT NULL
ORDER BY product_id;

-- name: search_keys
-- For each unchanged product: minus its id, its shop, and its keys.
SELECT coalesce(string_agg(int4send(-product_id) || int4send(retailer_id) || keys, ''), '')
FROM tonight WHERE NOT is_changed;

-- name: products_around
-- These, those that share a barcode with a changed one, and the rest of all their articles.
WITH near AS (
    SELECT product_id, article_id FROM tonight JOIN unnest(CAST(:products AS integer[])) product_id USING (product_id)
    UNION ALL
    SELECT product_id, article_id FROM tonight
    WHERE gtin IS NOT NULL AND ltrim(gtin, '0') IN (SELECT ltrim(gtin, '0') FROM tonight WHERE is_changed)
)
SELECT coalesce(array_agg(product_id), '{}') FROM tonight
WHERE NOT is_changed AND article_id IN (SELECT article_id FROM near);

-- name: products
-- These, or else the changed ones, or all.
SELECT
    product_id, t.listing_id, retailer_id, retailer, name, brand, size, kind, gtin,
    first_seen - DATE '1970-01-01' AS first_day, last_seen - DATE '1970-01-01' AS last_day,
    price, currency, quantity, unit, coalesce(article_id, 0) AS article_id, is_changed,
    is_changed OR keys IS NULL AS is_unread,
    product_id IN (
        SELECT unnest(ARRAY[product_id, other_id]) FROM standing_pair_verdict
    ) AS is_decided
FROM tonight t
JOIN retailer USING (retailer_id)
JOIN (SELECT listing_id, name_id, brand, size FROM listing) l USING (listing_id)
JOIN name USING (name_id)
LEFT JOIN name_kind USING (name_id)
LEFT JOIN LATERAL (
    SELECT price, currency, quantity, unit FROM observation
    WHERE product_id = t.product_id AND observed_on = t.last_seen AND listing_id = t.listing_id
    ORDER BY feed_id DESC
    LIMIT 1
) o ON true
WHERE product_id = ANY(CAST(:products AS integer[])) OR :everything OR (is_changed AND :changed)
ORDER BY product_id;

-- name: forget_products
DELETE FROM doubtful_pair
WHERE product_id = ANY(CAST(:changed AS integer[])) OR other_id = ANY(CAST(:changed AS integer[]));
DELETE FROM matched_product USING unnest(CAST(:read AS integer[])) known WHERE product_id = known;

-- name: close_members
UPDATE article_member SET to_release = :release
FROM unnest(CAST(:products AS integer[])) moved
WHERE product_id = moved AND to_release IS NULL;
