-- Released migrations call these by their bare names, so neither they nor their names may change.

-- name: add_taxonomy
INSERT INTO taxonomy (name, decision_id) VALUES (:name, :decision_id);
INSERT INTO taxon
SELECT (SELECT max(taxonomy_id) FROM taxonomy), * FROM json_to_recordset(:taxa) AS given (
    code text, title text, parent_code text, level integer, is_service boolean,
    translations text[], notes text[]
);
