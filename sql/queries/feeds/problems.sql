-- name: held_shops
SELECT retailer, array_agg(DISTINCT observed_on), (array_agg(reason ORDER BY observed_on))[1]
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held'
GROUP BY retailer
ORDER BY retailer;

-- name: missing_shops
-- After 90 days a silent shop is taken to have closed.
SELECT retailer, last_sent FROM pub.missing_feed
WHERE observed_on = (SELECT max(observed_on) FROM feed WHERE rows_read > rows_rejected)
    AND observed_on - last_sent <= 90
ORDER BY retailer;

-- name: silent_since
-- A shop is missing only beside others that sent prices, so this asks the calendar. The usual gap
-- is one of the longer of late, which allows for weekends; a day more allows for the night's run.
WITH recent AS (
    SELECT observed_on, observed_on - lag(observed_on) OVER (ORDER BY observed_on) AS gap
    FROM (
        SELECT DISTINCT observed_on FROM feed
        WHERE ruling <> 'replayed' AND rows_read > rows_rejected AND observed_on <= current_date + 1
        ORDER BY 1 DESC
        LIMIT 15
    ) days
)
SELECT max(observed_on) FROM recent
HAVING current_date - max(observed_on)
    > 1 + coalesce(percentile_disc(0.85) WITHIN GROUP (ORDER BY gap), 7);

-- name: unreadable_files
SELECT file, reason FROM pub.unreadable_file ORDER BY file;

-- name: other_shops
SELECT retailer FROM retailer WHERE retailer <> ALL(:shops) ORDER BY retailer;
