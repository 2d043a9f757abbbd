-- Views are applied in file order, after the migrations, whenever their text has changed.
-- They are replaced and never dropped, because readers build on them: add columns at the end.

-- The feeds that the next release should hold: cleared, and not corrected by a later file.
CREATE OR REPLACE VIEW wanted_feed AS
SELECT DISTINCT ON (file.name, feed.retailer_id, feed.observed_on) feed.*, file.name AS file_name
FROM feed
JOIN file USING (file_id)
WHERE feed.verdict IN ('passed', 'released', 'new normal')
ORDER BY file.name, feed.retailer_id, feed.observed_on, feed.feed_id DESC;

CREATE OR REPLACE VIEW feed_status AS
SELECT
    feed.*,
    file.location,
    file.name AS file_name,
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
WINDOW namesakes AS (PARTITION BY file.name, feed.retailer_id, feed.observed_on);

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
