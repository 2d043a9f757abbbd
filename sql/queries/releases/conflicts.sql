-- name: describe_release
SELECT r.reason, d.decided_by, d.summary, undone.summary AS undone
FROM release r
LEFT JOIN decision d USING (release_id)
LEFT JOIN decision undone ON undone.decision_id = d.undoes
WHERE r.release_id = :release;

-- name: rival_on_codes
-- The latest decision or undo since `seen` on the codes of these listings or of this category, or
-- on the taxonomy. It counts even where a stronger one hides it, but not once it is itself undone.
WITH scope AS (
    SELECT listing_id, product_id, name_key FROM listing JOIN listing_key USING (listing_id)
    WHERE listing_id = ANY(CAST(:listings AS integer[]))
)
SELECT d.release_id, d.decided_by, CASE WHEN d.undoes IS NULL THEN said.answer END AS answer, title, item
FROM decision d
JOIN decision about ON about.decision_id = coalesce(d.undoes, d.decision_id)
LEFT JOIN LATERAL (
    SELECT answer, title, CASE
        WHEN product_id IS NOT NULL THEN 'one shop''s product'
        WHEN name_key IS NOT NULL THEN 'this name'
        ELSE 'this category'
    END AS item
    FROM verdict v LEFT JOIN taxon t ON (t.taxonomy_id, t.code) = (v.taxonomy_id, v.answer)
    WHERE decision_id = about.decision_id AND (
        category_id = :category_id
        OR name_key = ANY(ARRAY(SELECT name_key FROM scope))
        OR product_id = ANY(ARRAY(SELECT product_id FROM scope))
    )
    LIMIT 1
) said ON true
WHERE d.release_id > :seen
    AND (d.undoes IS NULL OR about.release_id <= :seen)
    AND NOT EXISTS (SELECT FROM decision WHERE undoes = d.decision_id)
    AND (said.answer IS NOT NULL OR about.kind = 'taxonomy' OR EXISTS (
        SELECT FROM scope JOIN listing_code USING (listing_id)
        WHERE d.release_id IN (from_release, to_release)
    ))
ORDER BY d.release_id DESC
LIMIT 1;

-- name: relabelled_since
-- The release since which the category has another label than at `seen`, or is retired.
SELECT max(was.to_release) FROM category_version was
LEFT JOIN category_version live ON live.category_id = was.category_id AND live.to_release IS NULL
WHERE was.category_id = :id AND was.to_release > :seen AND was.label IS DISTINCT FROM live.label
    AND NOT EXISTS (
        SELECT FROM category_version
        WHERE category_id = :id AND int4range(from_release, to_release) @> :seen AND label = live.label
    );

-- name: members_changed_since
-- The latest release that brought in a name that was not there at `seen`, or took one out.
SELECT max(release_id) FROM (
    SELECT max(coalesce(to_release, from_release)) AS release_id FROM assignment
    WHERE category_id = :id AND greatest(from_release, to_release) > :seen
        -- Spares the scan when no assignment has changed.
        AND EXISTS (SELECT FROM model_version WHERE release_id > :seen)
    GROUP BY name_id
    HAVING bool_or(from_release <= :seen) <> bool_or(to_release IS NULL)
) changed;

-- name: names_moved_since
SELECT max(coalesce(live.from_release, was.to_release)) FROM assignment was
LEFT JOIN assignment live ON live.name_id = was.name_id AND live.to_release IS NULL
WHERE was.name_id = ANY(CAST(:names AS integer[]))
    AND was.from_release <= :seen AND was.to_release > :seen
    AND was.category_id IS DISTINCT FROM live.category_id;

-- name: undone_since
SELECT release_id FROM decision WHERE undoes = CAST(:decision_id AS bigint) AND release_id > :seen;

-- name: made_since
SELECT release_id FROM decision WHERE decision_id = :decision_id AND release_id > :seen;
