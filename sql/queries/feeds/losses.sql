-- name: recent_feeds
-- Each shop's latest day, and whatever the last run that loaded files brought.
SELECT coalesce(array_agg(feed_id), '{}') FROM (
    SELECT feed_id, file_id, observed_on = max(observed_on) OVER (PARTITION BY retailer_id)
        AND observed_on >= max(observed_on) OVER () - 90 AS is_latest
    FROM feed_status
    WHERE status NOT IN ('superseded', 'discarded') AND observed_on <= current_date + 1
) feeds
JOIN file USING (file_id)
WHERE is_latest OR run_id = (SELECT max(run_id) FROM file);

-- name: rejections_by_shop
WITH reasons AS (
    SELECT retailer_id, reason, sum(rows) AS rows
    FROM (
        SELECT feed_id, reason, count(*) AS rows FROM rejected_row
        WHERE feed_id = ANY(:feeds)
        GROUP BY feed_id, reason
        UNION ALL
        SELECT feed_id, 'the product has two prices on this day', sum(row_count) FROM exclusion
        WHERE feed_id = ANY(:feeds) AND is_conflict AND to_release IS NULL
        GROUP BY feed_id
    ) counted
    JOIN (SELECT feed_id, retailer_id FROM feed) f USING (feed_id)
    GROUP BY retailer_id, reason
)
SELECT
    retailer, sum(rows)::bigint AS rejected,
    (SELECT sum(rows_read) FROM feed WHERE feed_id = ANY(:feeds) AND retailer_id = r.retailer_id) AS rows,
    (array_agg(reason ORDER BY rows DESC, reason))[1] AS commonest,
    coalesce(sum(rows) FILTER (WHERE reason = 'the product has two prices on this day'), 0)::bigint
        AS with_two_prices
FROM reasons JOIN retailer r USING (retailer_id)
GROUP BY r.retailer_id
ORDER BY rejected DESC, retailer;

-- name: withdrawals
SELECT DISTINCT retailer, f.observed_on, detail
FROM feed f
JOIN retailer USING (retailer_id)
JOIN expectation_result e
    ON (e.run_id, e.retailer_id, e.observed_on) = (f.judged_in, f.retailer_id, f.observed_on)
WHERE feed_id = ANY(:feeds) AND ruling <> 'held' AND outcome = 'warned'
    AND expectation = 'published prices remain'
ORDER BY retailer, f.observed_on;

-- name: reading_warnings
SELECT warning, array_agg(origin ORDER BY file_id DESC)
FROM file, unnest(warnings) warning
WHERE file_id IN (SELECT file_id FROM feed WHERE feed_id = ANY(:feeds))
GROUP BY warning
ORDER BY max(file_id) DESC, warning;

-- name: skipped_files
SELECT reason, array_agg(DISTINCT origin) FROM skipped_file GROUP BY reason ORDER BY reason;

-- name: shops_held_for_two_prices
SELECT DISTINCT retailer FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held' AND reason LIKE '%have two prices%'
ORDER BY retailer;
