-- name: active_taxonomy
SELECT taxonomy_id, name FROM active_taxonomy;

-- name: taxonomy_ids
SELECT taxonomy_id FROM taxonomy ORDER BY taxonomy_id;

-- name: taxa
SELECT code, title, parent_code, level, translations, notes FROM taxon
WHERE taxonomy_id = :taxonomy_id
ORDER BY code COLLATE "C";

-- name: titles
SELECT code, title FROM active_taxon;

-- name: code_mappings
SELECT from_taxonomy_id, from_code, code, is_certain FROM code_mapping
WHERE taxonomy_id = :taxonomy_id;

-- name: add_code_mappings
INSERT INTO code_mapping (taxonomy_id, from_taxonomy_id, from_code, code, is_certain)
SELECT * FROM json_to_recordset(:rows) AS given (
    taxonomy_id integer, from_taxonomy_id integer, from_code text, code text, is_certain boolean
);

-- name: count_uncarried
SELECT count(*) FROM (
    SELECT DISTINCT ON (name_key, product_id, category_id, included, excluded, department) live_answer
    FROM standing_verdict
    ORDER BY name_key, product_id, category_id, included, excluded, department, verdict_id DESC
) latest
WHERE live_answer IS NULL;
