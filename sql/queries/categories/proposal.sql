-- name: live_model
SELECT
    coalesce(max(release_id), 0) AS release_id,
    coalesce((array_agg(lexical_weight ORDER BY release_id DESC))[1], 0.5) AS lexical_weight,
    (SELECT coalesce(max(category_id), 0) + 1 FROM category) AS next_category_id
FROM model_version;

-- name: add_model_version
INSERT INTO model_version (release_id, encoder, lexical_weight)
VALUES (:release, :encoder, :lexical_weight);
-- Vectors of any other encoder are of no more use.
DELETE FROM name_feature
WHERE encoder <> :encoder AND :encoder <> (
    SELECT encoder FROM model_version WHERE release_id < :release ORDER BY release_id DESC LIMIT 1
);
