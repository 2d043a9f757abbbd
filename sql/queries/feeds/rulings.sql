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
);
