-- name: days_to_judge
-- Each day with a pending feed, as it would be if that feed passed; and the good days as they are.
WITH shop AS (
    SELECT DISTINCT retailer_id FROM feed_status WHERE ruling = 'pending' AND status = 'pending'
), proposed AS (
    SELECT DISTINCT ON (lineage, retailer_id, observed_on) f.*
    FROM feed_status f JOIN shop USING (retailer_id)
    WHERE (status IN ('pending', 'published') AND ruling NOT IN ('discarded', 'replayed'))
        -- A held feed gets another chance as a part of the day: not if a person held it, nor if
        -- most of its products have come again in the new files.
        OR CASE WHEN status = 'held' AND decided_by IS NULL THEN 2 * (
            SELECT count(*) FROM observation
            WHERE feed_id = f.feed_id AND observed_on = f.observed_on AND product_id IN (
                SELECT product_id FROM observation JOIN feed USING (feed_id, observed_on)
                WHERE ruling = 'pending' AND retailer_id = f.retailer_id
                    AND observed_on = f.observed_on
            )
        ) < rows_read - rows_rejected - rows_duplicate END
    ORDER BY lineage, retailer_id, observed_on, feed_id DESC
)
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id) AS feed_ids,
    sum(rows_read) AS rows, sum(rows_rejected) AS rejected,
    sum(rows_without_price) AS without_price,
    true AS is_pending, bool_or(ruling = 'new normal') AS is_new_normal
FROM proposed
GROUP BY retailer_id, observed_on
HAVING bool_or(ruling = 'pending')
UNION ALL
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id),
    sum(rows_read), sum(rows_rejected), sum(rows_without_price),
    false, bool_or(ruling = 'new normal')
FROM wanted_feed JOIN shop USING (retailer_id)
GROUP BY retailer_id, observed_on
-- A day that was released as an exception does not set the standard for later ones.
HAVING NOT bool_or(ruling = 'released') AND sum(rows_read - rows_rejected) > 0;

-- name: compare_days
SELECT
    count(*) FILTER (WHERE NOT seen_before),
    count(*) FILTER (WHERE NOT seen_now),
    count(*) FILTER (WHERE seen_now AND seen_before),
    count(low + low_before),
    count(*) FILTER (WHERE high > 3 * high_before OR low_before > 3 * low),
    count(*) FILTER (WHERE low < high)
FROM (
    SELECT
        bool_or(is_now) AS seen_now,
        bool_or(NOT is_now) AS seen_before,
        min(price) FILTER (WHERE is_now) AS low,
        max(price) FILTER (WHERE is_now) AS high,
        min(price) FILTER (WHERE NOT is_now) AS low_before,
        max(price) FILTER (WHERE NOT is_now) AS high_before
    FROM (
        SELECT product_id, price, true AS is_now FROM observation
        WHERE observed_on = :day AND feed_id = ANY(:feeds)
        UNION ALL
        SELECT product_id, price, false FROM observation
        WHERE observed_on = :earlier_day AND feed_id = ANY(:earlier_feeds)
    ) both_days
    GROUP BY product_id
) products;

-- name: set_ruling
UPDATE feed SET ruling = :ruling, reason = :reason, judged_in = :run_id
WHERE feed_id = ANY(:feeds) AND ruling IN ('pending', 'held');

-- name: warned_shops
SELECT retailer, array_agg(DISTINCT observed_on), (array_agg(reason ORDER BY observed_on))[1]
FROM feed JOIN retailer USING (retailer_id)
WHERE judged_in = :run_id AND ruling = 'passed' AND reason IS NOT NULL
GROUP BY retailer
ORDER BY retailer;

-- name: feeds_of_shop
SELECT feed_id, observed_on, status
FROM feed_status JOIN retailer USING (retailer_id)
WHERE folded = :folded AND status = ANY(:statuses)
    AND observed_on = coalesce(CAST(:day AS date), observed_on);

-- name: decide_feeds
UPDATE feed SET ruling = :ruling, decided_by = :who, decided_at = now() WHERE feed_id = ANY(:feeds);
-- Otherwise withdrawing a published correction would bring back what it corrected. With this
-- ruling those versions stay superseded.
UPDATE feed SET ruling = 'replayed'
WHERE ruling <> 'discarded' AND feed_id <> ALL(:feeds) AND (lineage, retailer_id, observed_on) IN (
    SELECT lineage, retailer_id, observed_on FROM feed_status
    WHERE feed_id = ANY(:feeds) AND status = 'published'
);

-- name: judge_later_days_again
UPDATE feed SET ruling = 'pending'
WHERE feed_id IN (
    SELECT feed_id FROM feed_status JOIN retailer USING (retailer_id)
    WHERE folded = :folded AND status = 'held' AND decided_by IS NULL AND observed_on > :day
);
