-- Views are applied in file order, after the migrations, whenever their text has changed.
-- They are replaced and never dropped, because readers build on them: add columns at the end.
-- Name a table's columns: a `*` would grow with the table, and shift the columns that follow it.

-- The feeds that the next release should hold: cleared, and not corrected by a later file.
CREATE OR REPLACE FUNCTION wanted_feeds(published_before boolean) RETURNS SETOF feed
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT ON (lineage, retailer_id, observed_on) * FROM shelfsort.feed
    WHERE ruling IN ('passed', 'released', 'new normal')
        AND (NOT published_before OR feed_id IN (SELECT feed_id FROM shelfsort.feed_validity))
    ORDER BY lineage, retailer_id, observed_on, feed_id DESC
$$;

CREATE OR REPLACE VIEW wanted_feed AS
SELECT
    feed_id, file_id, retailer_id, observed_on, lineage, digest, rows_read, rows_rejected,
    rows_duplicate, rows_without_price, ruling, reason, judged_in, decided_by, decided_at
FROM wanted_feeds(false);

CREATE OR REPLACE VIEW feed_status AS
SELECT
    feed.feed_id, feed.file_id, feed.retailer_id, feed.observed_on, feed.lineage, feed.digest,
    feed.rows_read, feed.rows_rejected, feed.rows_duplicate, feed.rows_without_price, feed.ruling,
    feed.reason, feed.judged_in, feed.decided_by, feed.decided_at,
    file.location,
    CASE
        WHEN live.feed_id IS NOT NULL THEN 'published'
        WHEN feed.ruling = 'discarded' THEN 'discarded'
        WHEN feed.ruling = 'replayed' OR feed.feed_id < max(feed.feed_id) FILTER (
            -- A held correction replaces an earlier held file, but never a cleared one.
            WHERE feed.ruling IN ('passed', 'released', 'new normal')
        ) OVER namesakes OR (
            feed.ruling IN ('held', 'pending') AND feed.feed_id < max(feed.feed_id) OVER namesakes
        ) THEN 'superseded'
        WHEN feed.ruling = 'held' THEN 'held'
        ELSE 'pending'
    END AS status
FROM feed
JOIN file USING (file_id)
LEFT JOIN feed_validity live ON live.feed_id = feed.feed_id AND live.to_release IS NULL
WINDOW namesakes AS (PARTITION BY feed.lineage, feed.retailer_id, feed.observed_on);

-- The geometric mean of prices from the mean of their logarithms, to between two and six places.
CREATE OR REPLACE FUNCTION mean_price(mean_log float8) RETURNS numeric IMMUTABLE PARALLEL SAFE
RETURN trim_scale(round(exp(mean_log)::numeric, 6)) + 0.00;

CREATE OR REPLACE VIEW live_observation AS
SELECT
    o.product_id, o.observed_on, o.feed_id, o.variant, o.listing_id, o.line, o.is_multibuy,
    coalesce(p.price, o.price) AS price, o.currency, o.quantity, o.unit,
    coalesce(trim_scale(round(p.price / o.quantity, 6)), o.unit_price) AS unit_price,
    coalesce(p.regular_price, o.regular_price) AS regular_price,
    -- A test on this, unlike one on the price, is made before the join.
    o.price IS NOT NULL AS has_price
FROM observation o
JOIN feed_validity v ON v.feed_id = o.feed_id AND v.to_release IS NULL
LEFT JOIN pooled_price p
    ON p.feed_id = o.feed_id AND p.product_id = o.product_id AND p.to_release IS NULL;

CREATE OR REPLACE VIEW live_assignment AS
SELECT
    a.name_id, a.category_id, a.source, a.confidence, a.is_outlier, a.mac_cluster,
    a.a2snmf_cluster, a.follows, a.from_release, a.to_release,
    c.label AS category_label, c.parent_label,
    coalesce(c.section_label, c.parent_label) AS section_label
FROM assignment a
LEFT JOIN category_version c ON c.category_id = a.category_id AND c.to_release IS NULL
WHERE a.to_release IS NULL;

CREATE OR REPLACE VIEW standing_decision AS
SELECT decision_id, release_id, kind, summary, detail, decided_by, decided_at, undoes
FROM decision d
WHERE undoes IS NULL AND NOT EXISTS (SELECT FROM decision WHERE undoes = d.decision_id);

-- The last assignment of each name that went with a withdrawn feed. It can resume unless its
-- category has since been refitted away, merged, or lost its label to another.
CREATE OR REPLACE VIEW lapsed_assignment AS
SELECT DISTINCT ON (a.name_id)
    a.name_id, a.category_id, a.source, a.confidence, a.is_outlier, a.mac_cluster,
    a.a2snmf_cluster, a.follows, a.from_release, a.to_release,
    a.category_id IS NULL OR EXISTS (
        SELECT FROM category_version WHERE category_id = a.category_id AND to_release IS NULL
    ) OR NOT (
        EXISTS (
            SELECT FROM release JOIN run USING (run_id)
            WHERE kind = 'refit' AND release_id > a.to_release
        ) OR EXISTS (
            SELECT FROM category_event
            WHERE category_id = a.category_id AND event = 'merged into' AND release_id > a.to_release
        ) OR EXISTS (
            SELECT FROM category_version was
            JOIN category_version live ON lower(live.label) = lower(was.label)
            WHERE was.category_id = a.category_id AND live.to_release IS NULL
        )
    ) AS can_resume
FROM assignment a
WHERE a.to_release IS NOT NULL
    AND NOT EXISTS (SELECT FROM assignment WHERE name_id = a.name_id AND to_release IS NULL)
ORDER BY a.name_id, a.from_release DESC;
