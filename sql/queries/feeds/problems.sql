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

-- name: unreadable_files
SELECT file, reason FROM pub.unreadable_file ORDER BY file;

-- name: other_shops
SELECT retailer FROM retailer WHERE retailer <> ALL(:shops) ORDER BY retailer;
