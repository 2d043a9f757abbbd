-- name: months_as_of
-- Each month that had a feed in a release, or was frozen by then, and the release to read it from.
SELECT month, coalesce(frozen.release_id, :release) AS release_id,
    frozen.release_id IS NOT NULL AS is_frozen
FROM (
    SELECT DISTINCT date_trunc('month', observed_on::timestamp)::date AS month
    FROM feed JOIN feed_validity USING (feed_id)
    WHERE holds(from_release, to_release, :release) AND rows_read > rows_rejected + rows_without_price
) months
FULL JOIN (SELECT * FROM freeze_as_of WHERE as_of = :release AND NOT :live) frozen USING (month)
ORDER BY month;

-- name: held_days
SELECT retailer, array_agg(DISTINCT observed_on)
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held' AND observed_on >= :first AND observed_on < :last + interval '1 month'
GROUP BY retailer
ORDER BY retailer;

-- name: prices_to_average
SELECT retailer_id, product_id, listing_id, currency, unit, quantity, price, observed_on
FROM snapshot_observation
WHERE release_id = :release AND only_month IS NULL AND month = :month
    AND observed_on BETWEEN :first AND :last;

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

-- name: groups_of_listings
SELECT l.listing_id, a.category_id, k.code
FROM unnest(CAST(:listings AS integer[])) wanted (listing_id)
JOIN listing l USING (listing_id)
LEFT JOIN assignment a ON a.name_id = l.name_id AND holds(a.from_release, a.to_release, :release)
LEFT JOIN listing_code k
    ON k.listing_id = l.listing_id AND holds(k.from_release, k.to_release, :release);

-- name: series_as_of
SELECT product_id, series_id FROM series_as_of WHERE as_of = :release AND is_live = :live;

-- name: category_labels
SELECT DISTINCT ON (category_id) category_id, label
FROM category_version WHERE from_release <= :release
ORDER BY category_id, from_release DESC;

-- name: describe_listings
SELECT listing_id, retailer, sku, name
FROM unnest(CAST(:listings AS integer[])) wanted (listing_id)
JOIN listing USING (listing_id)
JOIN name USING (name_id)
JOIN product USING (product_id)
JOIN retailer USING (retailer_id);

-- name: index_taxonomy
SELECT code, title, parent_code FROM pub.taxonomy;

-- name: days_of_month
SELECT observed_on, sum(rows_read) AS row_count
FROM feed JOIN feed_validity USING (feed_id)
WHERE holds(from_release, to_release, :release)
    AND observed_on >= :month AND observed_on < :month + interval '1 month'
GROUP BY observed_on
ORDER BY observed_on;

-- name: prices_of_days
SELECT
    observed_on, retailer, product_id, sku, name, price, currency, quantity, unit, unit_price,
    category_id, category_label, code, is_multibuy, release_id
FROM snapshot_price
WHERE release_id = :release AND only_month IS NULL AND month = :month
    AND observed_on BETWEEN :first AND :last
ORDER BY observed_on, product_id;

-- name: count_prices
SELECT count(*) AS prices, max(observed_on) AS last_day FROM snapshot_observation
WHERE release_id = :release AND only_month IS NULL AND month = :month;

-- name: add_freeze
INSERT INTO month_freeze (decision_id, month, release_id) VALUES (:decision_id, :month, :release);

-- name: frozen_months
SELECT month, release_id FROM pub.frozen_month;

-- name: index_is_current
SELECT EXISTS (SELECT FROM index_refresh WHERE release_id = :release AND settings = :settings);

-- name: clear_index
DELETE FROM index_value;
DELETE FROM index_mover;
DELETE FROM index_refresh;
INSERT INTO index_refresh (release_id, settings) VALUES (:release, :settings);

-- name: clear_link_suggestions
DELETE FROM link_suggestion;

-- name: link_suggestions
SELECT * FROM pub.link_suggestion WHERE score >= CAST(:min_score AS real)
ORDER BY score DESC, new_product_id;

-- name: products_to_link
-- The month counts withdrawn feeds too, which a frozen month may still hold.
SELECT product_id, retailer, name, first_seen, (
    SELECT date_trunc('month', min(observed_on)::timestamp)::date FROM observation
    WHERE product_id = p.product_id
) AS month
FROM pub.product p
WHERE product_id = ANY(CAST(:products AS bigint[]));

-- name: standing_links
SELECT old_product_id, new_product_id, is_confirmed, decision_id FROM standing_link;
