-- name: category_members
SELECT name_id, name FROM assignment JOIN name USING (name_id)
WHERE category_id = :id AND to_release IS NULL
ORDER BY name_id;

-- name: names_of_same_products
SELECT name_id, name FROM name JOIN assignment USING (name_id)
WHERE to_release IS NULL AND name_id IN (
    SELECT other.name_id FROM listing chosen JOIN listing other USING (product_id)
    WHERE chosen.name_id = ANY(CAST(:names AS integer[]))
);

-- name: propose_by_person
-- Only the names that the person picked become certain. The others are as doubtful as they were.
INSERT INTO proposed_assignment
SELECT
    name_id, chosen.category_id, 'person',
    CASE WHEN name_id = ANY(CAST(:picked AS integer[])) THEN 1 ELSE confidence END,
    is_outlier AND name_id <> ALL(CAST(:picked AS integer[])),
    coalesce(mac_cluster, 0), coalesce(a2snmf_cluster, 0), NULL
FROM unnest(CAST(:names AS integer[]), CAST(:categories AS integer[])) chosen (name_id, category_id)
JOIN assignment USING (name_id)
WHERE to_release IS NULL;

-- name: add_event
INSERT INTO category_event (release_id, event, category_id, other_category_id)
VALUES (:release, :event, :id, :other);
