-- name: held_days
SELECT retailer, array_agg(DISTINCT observed_on)
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held' AND observed_on >= :first AND observed_on < :last + interval '1 month'
GROUP BY retailer
ORDER BY retailer;

-- name: month_digest
-- The live feeds settle which rows count. The schema's digest changes with the views.
SELECT md5(concat(
    obj_description('shelfsort'::regnamespace, 'pg_namespace'), array_agg(feed_id ORDER BY feed_id)
))
FROM feed JOIN feed_validity USING (feed_id)
WHERE holds(from_release, to_release, :release)
    AND observed_on >= :month AND observed_on < :month + interval '1 month';

-- name: cached_month
SELECT data FROM month_cache WHERE month = :month AND digest = :digest;

-- name: cache_month
INSERT INTO month_cache (month, digest, data) VALUES (:month, :digest, :data)
ON CONFLICT (month) DO UPDATE SET digest = excluded.digest, data = excluded.data;

-- name: series_as_of
SELECT product_id, series_id FROM series_as_of WHERE as_of = :release AND is_live = :live;

-- name: days_of_month
SELECT observed_on, sum(rows_read) AS row_count
FROM feed JOIN feed_validity USING (feed_id)
WHERE holds(from_release, to_release, :release)
    AND observed_on >= :month AND observed_on < :month + interval '1 month'
GROUP BY observed_on
ORDER BY observed_on;

-- name: prices_to_average
SELECT
    retailer_id, product_id, listing_id, currency, unit, quantity, price, regular_price, observed_on
FROM snapshot_observation
WHERE release_id = :release AND only_month IS NULL AND month = :month
    AND observed_on BETWEEN :first AND :last;

-- name: groups_of_listings
SELECT l.listing_id, a.category_id, k.code
FROM unnest(CAST(:listings AS integer[])) wanted (listing_id)
JOIN listing l USING (listing_id)
LEFT JOIN assignment a ON a.name_id = l.name_id AND holds(a.from_release, a.to_release, :release)
LEFT JOIN listing_code k
    ON k.listing_id = l.listing_id AND holds(k.from_release, k.to_release, :release);

-- name: describe_listings
SELECT listing_id, retailer, sku, name
FROM unnest(CAST(:listings AS integer[])) wanted (listing_id)
JOIN listing USING (listing_id)
JOIN name USING (name_id)
JOIN product USING (product_id)
JOIN retailer USING (retailer_id);

-- name: shops
SELECT retailer_id, folded, retailer FROM retailer ORDER BY retailer;

-- name: price_decisions_as_of
-- Like a link, one counts if it stood in the release from which its month is read.
SELECT product_id, month, is_accepted
FROM price_decision
JOIN decision_span d USING (decision_id)
LEFT JOIN (SELECT month, release_id FROM freeze_as_of WHERE as_of = :release AND NOT :live) frozen
    USING (month)
WHERE holds(d.from_release, d.to_release, coalesce(frozen.release_id, :release));
