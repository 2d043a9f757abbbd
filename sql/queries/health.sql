-- name: days_to_judge
-- Each day with a pending feed, as it would be if that feed passed; and the good days as they are.
WITH shop AS (
    SELECT DISTINCT retailer_id FROM feed_status WHERE verdict = 'pending' AND status = 'pending'
), proposed AS (
    SELECT DISTINCT ON (file_name, retailer_id, observed_on) *
    FROM feed_status JOIN shop USING (retailer_id)
    WHERE status IN ('pending', 'held', 'published') AND verdict NOT IN ('discarded', 'replayed')
    ORDER BY file_name, retailer_id, observed_on, feed_id DESC
)
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id) AS feed_ids,
    sum(rows_read) AS rows, sum(rows_rejected) AS rejected,
    true AS is_pending, bool_or(verdict = 'new normal') AS is_new_normal
FROM proposed
GROUP BY retailer_id, observed_on
HAVING bool_or(verdict = 'pending')
UNION ALL
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id),
    sum(rows_read), sum(rows_rejected), false, bool_or(verdict = 'new normal')
FROM wanted_feed JOIN shop USING (retailer_id)
GROUP BY retailer_id, observed_on
-- A day that was released as an exception does not set the standard for later ones.
HAVING NOT bool_or(verdict = 'released');

-- name: compare_days
SELECT
    count(*) FILTER (WHERE NOT seen_before),
    count(*) FILTER (WHERE NOT seen_now),
    count(*) FILTER (WHERE seen_now AND seen_before),
    count(now + before),
    count(*) FILTER (WHERE now > 3 * before OR before > 3 * now)
FROM (
    SELECT
        bool_or(is_now) AS seen_now,
        bool_or(NOT is_now) AS seen_before,
        min(price) FILTER (WHERE is_now) AS now,
        min(price) FILTER (WHERE NOT is_now) AS before
    FROM (
        SELECT product_id, price, true AS is_now FROM observation
        WHERE observed_on = :day AND feed_id = ANY(:feeds)
        UNION ALL
        SELECT product_id, price, false FROM observation
        WHERE observed_on = :earlier_day AND feed_id = ANY(:earlier_feeds)
    ) both_days
    GROUP BY product_id
) products;

-- name: set_verdict
UPDATE feed SET verdict = :verdict, reason = :reason, judged_in = :run_id
WHERE feed_id = ANY(:feeds) AND verdict IN ('pending', 'held');

-- name: held_shops
SELECT retailer, array_agg(DISTINCT observed_on), (array_agg(reason ORDER BY observed_on))[1]
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held'
GROUP BY retailer
ORDER BY retailer;

-- name: warned_shops
SELECT retailer, array_agg(DISTINCT observed_on), (array_agg(reason ORDER BY observed_on))[1]
FROM feed JOIN retailer USING (retailer_id)
WHERE judged_in = :run_id AND verdict = 'passed' AND reason IS NOT NULL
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

-- name: feeds_of_shop
SELECT feed_id, observed_on, status
FROM feed_status JOIN retailer USING (retailer_id)
WHERE folded = :folded AND status = ANY(:statuses)
    AND observed_on = coalesce(CAST(:day AS date), observed_on);

-- name: decide_feeds
UPDATE feed SET verdict = :verdict, decided_by = :who, decided_at = now()
WHERE feed_id = ANY(:feeds);

-- name: judge_later_days_again
UPDATE feed SET verdict = 'pending'
WHERE feed_id IN (
    SELECT feed_id FROM feed_status JOIN retailer USING (retailer_id)
    WHERE folded = :folded AND status = 'held' AND observed_on > :day
);
