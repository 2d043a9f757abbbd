-- name: staged_feeds
SELECT feed_id, retailer_id, observed_on FROM staged_feed WHERE rows_read > rows_rejected;

-- name: open_months
SELECT month, open_month(month) FROM (
    SELECT DISTINCT date_trunc('month', observed_on)::date AS month FROM staged_feed
    WHERE rows_read > rows_rejected
) months;

-- name: offers_in_order
SELECT
    offer, retailer_id, product_id, rank() OVER (ORDER BY product_id, price, currency),
    coalesce((price * 1000000)::bigint, 0), currency IS NOT NULL,
    listing_id, coalesce(is_multibuy, false), price, currency, trim_scale(round(quantity, 9)), unit,
    trim_scale(round(unit_price, 6)), regular_price
FROM staged_offer JOIN listing ON hash = listing_hash
WHERE store IS NULL AND is_averaged IS NULL
    AND (:shares = 1 OR mod(abs(hashtext(key)::bigint), :shares) = :share);

-- name: finish_observations
SELECT attach_month(observed_on) FROM staged_feed WHERE rows_read > rows_rejected;
UPDATE feed SET rows_duplicate = rows_read - rows_rejected - kept, rows_without_price = kept - priced
FROM unnest(CAST(:feeds AS integer[]), CAST(:kept AS integer[]), CAST(:priced AS integer[]))
    counted (feed_id, kept, priced)
WHERE feed.feed_id = counted.feed_id AND kept > 0;
