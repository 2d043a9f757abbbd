CREATE OR REPLACE VIEW pub.feed AS
SELECT
    r.retailer,
    f.observed_on,
    f.status,
    f.rows_read,
    f.rows_read - f.rows_duplicate - f.rows_rejected - x.repeats - x.conflicts AS rows_accepted,
    f.rows_duplicate + x.repeats AS rows_duplicate,
    f.rows_rejected + x.conflicts AS rows_rejected,
    f.rows_without_price - x.without_price AS rows_without_price,
    f.reason,
    f.location AS file,
    f.feed_id,
    f.decided_by,
    f.decided_at
FROM feed_status f
JOIN retailer r USING (retailer_id)
CROSS JOIN LATERAL (
    SELECT
        coalesce(sum(row_count) FILTER (WHERE NOT is_conflict), 0)::integer AS repeats,
        coalesce(sum(row_count) FILTER (WHERE is_conflict), 0)::integer AS conflicts,
        (count(*) FILTER (WHERE NOT has_price))::integer AS without_price
    FROM exclusion
    WHERE feed_id = f.feed_id AND to_release IS NULL
) x;

CREATE OR REPLACE VIEW pub.rejected AS
SELECT f.location AS file, j.line, j.reason, j.raw, r.retailer, f.observed_on, f.feed_id
FROM rejected_row j
JOIN feed_status f USING (feed_id)
JOIN retailer r USING (retailer_id)
WHERE f.status <> 'superseded'
UNION ALL
SELECT
    file.location,
    coalesce(s.line, o.line),
    'the product has two prices on this day',
    jsonb_strip_nulls(
        jsonb_build_object(
            'name', n.name, 'sku', l.sku, 'store', s.store, 'price', coalesce(s.price, o.price),
            'currency', o.currency
        )
    ),
    r.retailer,
    f.observed_on,
    f.feed_id
FROM exclusion x
JOIN feed f USING (feed_id)
JOIN file USING (file_id)
JOIN retailer r USING (retailer_id)
JOIN observation o
    ON (o.product_id, o.observed_on, o.feed_id) = (x.product_id, f.observed_on, x.feed_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN store_price s ON (s.feed_id, s.product_id) = (x.feed_id, x.product_id)
WHERE x.is_conflict AND x.to_release IS NULL;

-- A shop is missing on a day when others sent prices and its own usual gap has passed.
CREATE OR REPLACE VIEW pub.missing_feed AS
WITH sent AS (
    SELECT
        retailer_id,
        observed_on,
        observed_on - lag(observed_on) OVER shop AS gap,
        lead(observed_on) OVER shop AS next_sent
    FROM (
        SELECT DISTINCT retailer_id, observed_on FROM feed
        WHERE ruling <> 'replayed' AND rows_read > rows_rejected
    ) days
    WINDOW shop AS (PARTITION BY retailer_id ORDER BY observed_on)
), rhythm AS (
    SELECT retailer_id, coalesce(percentile_disc(0.5) WITHIN GROUP (ORDER BY gap), 1) AS usual_gap
    FROM sent
    GROUP BY retailer_id
)
SELECT r.retailer, day.observed_on, sent.observed_on AS last_sent
FROM sent
JOIN rhythm USING (retailer_id)
JOIN retailer r USING (retailer_id)
JOIN (SELECT DISTINCT observed_on FROM sent) day
    ON day.observed_on >= sent.observed_on + rhythm.usual_gap
    AND day.observed_on < coalesce(sent.next_sent, 'infinity');

-- Discarded feeds that no later file has replaced.
CREATE OR REPLACE VIEW undoable_discard AS
SELECT feed_id, retailer_id, observed_on, decided_by, decided_at FROM feed_status f
WHERE status = 'discarded' AND NOT EXISTS (
    SELECT FROM feed
    WHERE (lineage, retailer_id, observed_on) = (f.lineage, f.retailer_id, f.observed_on)
        AND feed_id > f.feed_id AND ruling <> 'replayed'
);

CREATE OR REPLACE VIEW pub.unreadable_file AS
SELECT location AS file, problem AS reason FROM inbox_entry WHERE problem IS NOT NULL
UNION ALL
SELECT location, problem FROM file
WHERE problem IS NOT NULL AND NOT EXISTS (
    SELECT FROM file later WHERE later.location = file.location AND later.file_id > file.file_id
);

CREATE OR REPLACE VIEW pub.expectation AS
SELECT
    e.run_id, file.location AS file, r.retailer, e.observed_on,
    e.expectation, e.outcome, e.observed, e.detail
FROM expectation_result e
LEFT JOIN file USING (file_id)
LEFT JOIN retailer r USING (retailer_id);

CREATE OR REPLACE VIEW pub.run AS
SELECT
    run.run_id,
    run.status,
    (SELECT max(release_id) FROM release WHERE run_id = run.run_id) AS release_id,
    run.kind,
    run.airflow_run_id,
    run.started_at,
    run.finished_at,
    (SELECT jsonb_object_agg(stage, seconds) FROM run_stage WHERE run_id = run.run_id) AS timings,
    run.settings,
    (SELECT jsonb_object_agg(stage, counts) FROM run_stage WHERE run_id = run.run_id) AS metrics,
    run.error
FROM run;

CREATE OR REPLACE VIEW pub.release AS
SELECT release_id, published_at, run_id, reason FROM release;

CREATE OR REPLACE VIEW pub.decision AS
SELECT
    d.decision_id, d.release_id, d.kind, d.summary, d.decided_by, d.decided_at,
    undo.decision_id AS undone_by
FROM decision d
LEFT JOIN decision undo ON undo.undoes = d.decision_id;
