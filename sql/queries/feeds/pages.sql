-- name: recent_nights
SELECT * FROM (
    SELECT
        run_id, kind, status, error, airflow_run_id, started_at,
        extract(day FROM now() - started_at)::integer AS days_ago,
        extract(epoch FROM finished_at - started_at)::float8 AS seconds
    FROM run
    WHERE kind NOT IN ('index', 'refit')
    ORDER BY run_id DESC
    LIMIT :limit
) recent
ORDER BY run_id;

-- name: recent_shop_days
SELECT retailer, observed_on, sum(rows_read) AS rows, min(status) FILTER (WHERE status = 'held') AS status
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status NOT IN ('superseded', 'discarded') AND observed_on IN (
    SELECT DISTINCT observed_on FROM feed WHERE rows_read > rows_rejected ORDER BY 1 DESC LIMIT :days
)
GROUP BY retailer, observed_on
ORDER BY retailer, observed_on;

-- name: latest_shop_days
-- "Usual" is what the day was judged against. After 90 days a silent shop is taken to have closed.
WITH part AS (
    SELECT *, max(judged_in) OVER day AS last_judged, status = 'discarded' AS is_void
    FROM feed_status
    WHERE status <> 'superseded' AND observed_on <= current_date + 1 AND (
        observed_on < (SELECT max(observed_on) - 90 FROM feed WHERE rows_read > rows_rejected)
    ) IS NOT TRUE
    WINDOW day AS (PARTITION BY retailer_id, observed_on, status = 'discarded')
)
SELECT
    retailer_id, retailer, day.observed_on, feeds, rows, status, reason, new, lost,
    rejected + (
        SELECT coalesce(sum(row_count), 0) FROM exclusion
        WHERE feed_id = ANY(feeds) AND is_conflict AND to_release IS NULL
    ) AS rejected,
    (
        SELECT rows_judged / nullif(observed, 0) FROM expectation_result e
        WHERE (e.run_id, e.retailer_id, e.observed_on) = (judged_in, day.retailer_id, day.observed_on)
            AND expectation = 'the row count has not fallen'
        LIMIT 1
    ) AS usual
FROM (
    -- A day's discarded feeds are shown only if it has no others.
    SELECT DISTINCT ON (retailer_id)
        retailer_id, observed_on, array_agg(feed_id) AS feeds, sum(rows_read) AS rows,
        sum(rows_read) FILTER (WHERE status <> 'held' OR judged_in = last_judged) AS rows_judged,
        sum(rows_rejected) AS rejected, max(reason) AS reason, max(judged_in) AS judged_in,
        min(status) AS status
    FROM part
    GROUP BY retailer_id, observed_on, is_void
    ORDER BY retailer_id, observed_on DESC, is_void
) day
JOIN retailer USING (retailer_id)
LEFT JOIN turnover USING (retailer_id, observed_on)
ORDER BY retailer;

-- name: latest_loads
-- These feeds, and all that came in the last run to bring their shop any.
WITH standing AS (
    SELECT f.*, run_id, max(run_id) OVER (PARTITION BY retailer_id) AS last_run
    FROM feed_status f JOIN file USING (file_id)
    WHERE status <> 'superseded'
)
SELECT feed_id, retailer_id, observed_on, rows_read AS rows, rows_rejected + (
    SELECT coalesce(sum(row_count), 0) FROM exclusion
    WHERE feed_id = standing.feed_id AND is_conflict AND to_release IS NULL
) AS rejected
FROM standing
WHERE status <> 'discarded' AND (feed_id = ANY(:feeds) OR run_id = last_run AND (
    retailer_id IN (SELECT retailer_id FROM feed WHERE feed_id = ANY(:feeds))
    OR run_id = (SELECT max(run_id) FROM standing)
));

-- name: feeds_with_rejections
SELECT feed_id, retailer_id, retailer, observed_on, run_id, started_at
FROM feed_status f JOIN retailer USING (retailer_id) JOIN file USING (file_id) JOIN run USING (run_id)
WHERE f.status <> 'superseded' AND (rows_rejected > 0 OR EXISTS (
    SELECT FROM exclusion WHERE feed_id = f.feed_id AND is_conflict AND to_release IS NULL
));

-- name: days_held
SELECT retailer, observed_on, max(reason) AS reason, array_agg(feed_id) AS feeds
FROM feed_status JOIN retailer USING (retailer_id)
WHERE status = 'held'
GROUP BY retailer, observed_on
ORDER BY retailer, observed_on DESC;

-- name: recent_discards
SELECT
    min(feed_id) AS feed_id, retailer, min(observed_on) AS first_day,
    count(DISTINCT observed_on) AS days, decided_by, decided_at
FROM undoable_discard JOIN retailer USING (retailer_id)
WHERE decided_at > now() - interval '7 days'
GROUP BY retailer, decided_by, decided_at
ORDER BY decided_at DESC
LIMIT 10;

-- name: recent_turnover
SELECT * FROM (
    SELECT observed_on, sum(new) AS new, sum(lost) AS lost FROM turnover
    GROUP BY observed_on
    ORDER BY observed_on DESC
    LIMIT :days
) recent
ORDER BY observed_on;

-- name: rejections_by_reason
SELECT reason, count(*) AS rows FROM rejected_row WHERE feed_id = ANY(:feeds) GROUP BY reason
UNION ALL
SELECT 'the product has two prices on this day', sum(row_count) FROM exclusion
WHERE feed_id = ANY(:feeds) AND is_conflict AND to_release IS NULL
HAVING count(*) > 0
ORDER BY rows DESC
LIMIT 8;

-- name: rejected_rows
-- As pub.rejected, which would describe every conflict before it could take the first few.
SELECT retailer, observed_on, file.location AS file, line, j.reason, raw
FROM (
    (
        SELECT feed_id, line, reason, raw FROM rejected_row WHERE feed_id = ANY(:feeds)
        ORDER BY feed_id, line
        LIMIT :limit + :offset
    ) UNION ALL (
        SELECT x.feed_id, offer.*
        FROM (
            SELECT feed_id, product_id FROM exclusion
            WHERE feed_id = ANY(:feeds) AND is_conflict AND to_release IS NULL
            ORDER BY feed_id, product_id
            LIMIT :limit + :offset
        ) x
        JOIN feed f USING (feed_id)
        CROSS JOIN LATERAL (
            SELECT line, 'the product has two prices on this day', jsonb_build_object(
                'name', (SELECT name FROM listing JOIN name USING (name_id) WHERE listing_id = o.listing_id),
                'price', price
            )
            FROM observation o
            WHERE (product_id, observed_on, feed_id) = (x.product_id, f.observed_on, x.feed_id)
                AND observed_on = ANY(:days)
            OFFSET 0
        ) offer
        ORDER BY x.feed_id, x.product_id, line
    )
    LIMIT :limit OFFSET :offset
) j
JOIN feed USING (feed_id)
JOIN file USING (file_id)
JOIN retailer USING (retailer_id)
ORDER BY retailer, observed_on, CASE WHEN j.reason ~ 'two prices' THEN raw ->> 'name' END, file, line;

-- name: failed_expectations
-- A day that was held and has since been let through says so.
SELECT *, count(*) OVER () AS total FROM (
    SELECT
        retailer, f.observed_on, NULL AS file, expectation, detail,
        CASE WHEN outcome = 'held' AND NOT bool_or(ruling = 'held') THEN 'released' ELSE outcome END AS outcome
    FROM feed f
    JOIN retailer USING (retailer_id)
    JOIN expectation_result e
        ON (e.run_id, e.retailer_id, e.observed_on) = (f.judged_in, f.retailer_id, f.observed_on)
    WHERE feed_id = ANY(:feeds) AND outcome <> 'passed'
    GROUP BY retailer, f.observed_on, expectation, detail, e.outcome
    UNION ALL
    SELECT string_agg(DISTINCT retailer, ', '), max(f.observed_on), name, expectation, detail, outcome
    FROM expectation_result e
    JOIN file USING (file_id)
    JOIN feed f USING (file_id)
    JOIN retailer r ON r.retailer_id = f.retailer_id
    -- The shops and days of the file that these rows can belong to.
    WHERE feed_id = ANY(:feeds) AND outcome <> 'passed' AND rows_rejected > 0
    GROUP BY file_id, name, expectation, detail, outcome
) failed
ORDER BY outcome <> 'held', observed_on DESC, retailer, expectation
LIMIT 100;

-- name: turnover_products
SELECT product_id, retailer, name, first_seen, last_seen, category_id, category_label
FROM (
    SELECT product_id, retailer_id FROM turnover_product
    WHERE is_new = :is_new AND retailer_id = ANY(:shops)
    ORDER BY retailer_id, product_id
    LIMIT :limit OFFSET :offset
) listed
JOIN retailer USING (retailer_id)
JOIN product_state USING (product_id)
JOIN listing USING (product_id, listing_id)
JOIN name USING (name_id)
LEFT JOIN live_assignment USING (name_id)
ORDER BY retailer_id, product_id;
