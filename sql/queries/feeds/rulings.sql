-- name: held_feeds
SELECT feed_id FROM feed_status JOIN retailer USING (retailer_id)
WHERE retailer = :shop AND status = 'held' AND observed_on = coalesce(CAST(:day AS date), observed_on);

-- name: latest_ruling
SELECT decided_by, ruling FROM feed JOIN retailer USING (retailer_id)
WHERE retailer = :shop AND observed_on = coalesce(CAST(:day AS date), observed_on)
    AND decided_by IS NOT NULL
ORDER BY decided_at DESC
LIMIT 1;

-- name: undo_discard
-- A feed that was once published is held by a person, so no run may let it through.
UPDATE feed SET ruling = 'held', reason = coalesce(reason, 'its discard was undone'), (decided_by, decided_at) = (
    SELECT CAST(:who AS text), now() FROM feed_validity WHERE feed_id = feed.feed_id LIMIT 1
)
WHERE feed_id IN (
    SELECT together.feed_id FROM undoable_discard this
    JOIN undoable_discard together USING (retailer_id, decided_at)
    WHERE this.feed_id = :feed_id
)
RETURNING feed_id;

-- name: add_to_reason
UPDATE feed SET reason = reason || '; ' || :note
WHERE feed_id = ANY(:feeds) AND observed_on = :day AND reason NOT LIKE '%gives other prices%';

-- name: beside_published
-- For each day of these feeds: they, and the published feeds that they do not correct.
SELECT retailer_id AS shop, observed_on AS day, array_agg(DISTINCT live.feed_id) || array_agg(DISTINCT f.feed_id) AS feeds
FROM feed f
JOIN feed live USING (retailer_id, observed_on)
JOIN feed_validity v ON v.feed_id = live.feed_id AND v.to_release IS NULL
WHERE f.feed_id = ANY(:feeds) AND NOT EXISTS (
    SELECT FROM feed WHERE feed_id = ANY(:feeds) AND (lineage, observed_on) = (live.lineage, live.observed_on)
)
GROUP BY retailer_id, observed_on;
