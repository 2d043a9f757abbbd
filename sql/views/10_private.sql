-- Views are applied in file order, after the migrations, whenever their text has changed.
-- They are replaced and never dropped, because readers build on them: add columns at the end.

-- The feeds that the next release should hold: cleared, and not corrected by a later file.
CREATE OR REPLACE FUNCTION wanted_feeds(published_before boolean) RETURNS SETOF feed
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT ON (series, retailer_id, observed_on) * FROM shelfsort.feed
    WHERE verdict IN ('passed', 'released', 'new normal')
        AND (NOT published_before OR feed_id IN (SELECT feed_id FROM shelfsort.feed_validity))
    ORDER BY series, retailer_id, observed_on, feed_id DESC
$$;

CREATE OR REPLACE VIEW wanted_feed AS SELECT * FROM wanted_feeds(false);

CREATE OR REPLACE VIEW feed_status AS
SELECT
    feed.*,
    file.location,
    CASE
        WHEN live.feed_id IS NOT NULL THEN 'published'
        WHEN feed.verdict = 'discarded' THEN 'discarded'
        WHEN feed.verdict = 'replayed' OR feed.feed_id < max(feed.feed_id) FILTER (
            -- A held correction replaces an earlier held file, but never a cleared one.
            WHERE feed.verdict IN ('passed', 'released', 'new normal')
        ) OVER namesakes OR (
            feed.verdict IN ('held', 'pending') AND feed.feed_id < max(feed.feed_id) OVER namesakes
        ) THEN 'superseded'
        WHEN feed.verdict = 'held' THEN 'held'
        ELSE 'pending'
    END AS status
FROM feed
JOIN file USING (file_id)
LEFT JOIN feed_validity live ON live.feed_id = feed.feed_id AND live.to_release IS NULL
WINDOW namesakes AS (PARTITION BY feed.series, feed.retailer_id, feed.observed_on);

CREATE OR REPLACE VIEW live_observation AS
SELECT o.*
FROM observation o
JOIN feed_validity v ON v.feed_id = o.feed_id AND v.to_release IS NULL;

CREATE OR REPLACE VIEW live_assignment AS
SELECT a.*, c.label AS category_label, c.parent_label
FROM assignment a
LEFT JOIN category_version c ON c.category_id = a.category_id AND c.to_release IS NULL
WHERE a.to_release IS NULL;

CREATE OR REPLACE VIEW standing_decision AS
SELECT * FROM decision d
WHERE undoes IS NULL AND NOT EXISTS (SELECT FROM decision WHERE undoes = d.decision_id);

-- The last assignment of each name that went with a withdrawn feed. It can resume unless its
-- category has since been refitted away, merged, or lost its label to another.
CREATE OR REPLACE VIEW lapsed_assignment AS
SELECT DISTINCT ON (a.name_id)
    a.*,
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
