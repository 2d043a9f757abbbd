-- name: months_as_of
-- Each month that had a feed in a release, or was frozen by then, and the release to read it from.
SELECT month, coalesce(frozen.release_id, :release) AS release_id,
    frozen.release_id IS NOT NULL AS is_frozen
FROM (
    SELECT DISTINCT date_trunc('month', observed_on::timestamp)::date AS month
    FROM feed JOIN feed_validity USING (feed_id)
    WHERE holds(from_release, to_release, :release) AND rows_read > rows_rejected + rows_without_price
) months
FULL JOIN (SELECT * FROM freeze_as_of WHERE as_of = :release AND NOT :live) frozen USING (month)
ORDER BY month;

-- name: index_taxonomy
SELECT code, title, parent_code FROM pub.taxonomy;

-- name: index_is_current
SELECT EXISTS (SELECT FROM index_refresh WHERE release_id = :release AND settings = :settings);

-- name: clear_index
DELETE FROM index_value;
DELETE FROM index_mover;
DELETE FROM index_refresh;
INSERT INTO index_refresh (release_id, settings) VALUES (:release, :settings);

-- name: clear_link_suggestions
DELETE FROM link_suggestion;
