-- name: names_to_read
SELECT name_id, name FROM name
WHERE name_id IN (SELECT name_id FROM assignment) AND NOT EXISTS (
    SELECT FROM name_kind k WHERE k.name_id = name.name_id AND lexicon = :lexicon
)
ORDER BY name_id;

-- name: sample_of_names
SELECT name FROM name JOIN assignment USING (name_id) WHERE to_release IS NULL
ORDER BY hash LIMIT :size;

-- name: create_staged_kinds
CREATE TEMP TABLE staged_kind (
    name_id integer, kind text, coicop2018 text, ecoicop text, sureness real, words text
) ON COMMIT DROP;

-- name: add_name_kinds
INSERT INTO name_kind (name_id, lexicon, kind, coicop2018, ecoicop, sureness, words)
SELECT name_id, :lexicon, kind, nullif(coicop2018, ''), nullif(ecoicop, ''), sureness, words
FROM staged_kind ORDER BY name_id
ON CONFLICT (name_id) DO UPDATE SET
    lexicon = excluded.lexicon, kind = excluded.kind, coicop2018 = excluded.coicop2018,
    ecoicop = excluded.ecoicop, sureness = excluded.sureness, words = excluded.words;

-- name: kinds_of_names
SELECT name_id, kind, coicop2018, ecoicop, sureness FROM name_kind
WHERE name_id = ANY(CAST(:ids AS integer[]));

-- name: count_categorised_names
SELECT count(*) FROM assignment WHERE to_release IS NULL;
