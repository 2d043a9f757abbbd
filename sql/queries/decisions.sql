-- name: add_decision
INSERT INTO decision (release_id, kind, summary, detail, decided_by, undoes)
VALUES (:release, :kind, :summary, :detail, :who, :undoes)
RETURNING decision_id;

-- name: standing_decision
SELECT * FROM standing_decision
WHERE decision_id = CAST(:decision_id AS bigint) OR (:decision_id IS NULL AND decided_by = :who)
ORDER BY decision_id DESC
LIMIT 1;

-- name: category_members
SELECT name_id, name FROM assignment JOIN name USING (name_id)
WHERE category_id = :id AND to_release IS NULL
ORDER BY name_id;

-- name: names_of_same_products
SELECT name_id, name FROM name JOIN assignment USING (name_id)
WHERE to_release IS NULL AND name_id IN (
    SELECT other.name_id FROM listing chosen JOIN listing other USING (product_id)
    WHERE chosen.name_id = ANY(:names)
);

-- name: propose_by_person
INSERT INTO proposed_assignment
SELECT
    name_id, chosen.category_id, 'person', 1, false,
    coalesce(mac_cluster, 0), coalesce(a2snmf_cluster, 0), NULL
FROM unnest(CAST(:names AS integer[]), CAST(:categories AS integer[])) chosen (name_id, category_id)
JOIN assignment USING (name_id)
WHERE to_release IS NULL;

-- name: add_event
INSERT INTO category_event (release_id, event, category_id, other_category_id)
VALUES (:release, :event, :id, :other);

-- name: decision_of_release
SELECT decision_id, undoes FROM decision WHERE release_id = :release;

-- name: later_decision_on_same_categories
-- One that placed the same names, changed the same category, or retired one they came from.
SELECT max(decision_id) FROM standing_decision d
WHERE d.release_id > :release AND (
    EXISTS (
        SELECT FROM assignment ours JOIN assignment theirs USING (name_id)
        WHERE ours.from_release = :release AND theirs.from_release = d.release_id
    ) OR EXISTS (
        SELECT FROM category_version ours JOIN category_version theirs USING (category_id)
        WHERE ours.from_release = :release AND theirs.to_release = d.release_id
    ) OR EXISTS (
        SELECT FROM assignment ours JOIN category_event e USING (category_id)
        WHERE ours.to_release = :release AND e.release_id = d.release_id AND e.event = 'merged into'
    )
) AND d.kind IN ('rename', 'merge', 'split', 'move');
