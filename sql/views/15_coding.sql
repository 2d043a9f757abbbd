CREATE OR REPLACE VIEW active_taxonomy AS
SELECT taxonomy_id, name FROM taxonomy t
WHERE NOT EXISTS (SELECT FROM decision WHERE undoes = t.decision_id)
ORDER BY taxonomy_id DESC
LIMIT 1;

CREATE OR REPLACE VIEW active_taxon AS
SELECT * FROM taxon WHERE taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy);

-- `live_answer` is in the active taxonomy's terms, and NULL where it has no sure counterpart.
CREATE OR REPLACE VIEW standing_verdict AS
SELECT
    v.*,
    CASE
        WHEN v.taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy)
            OR v.answer IN ('out of scope', 'unsure') THEN v.answer
        ELSE (
            SELECT code FROM code_mapping m
            WHERE m.taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy) AND is_certain
                AND (from_taxonomy_id, from_code) = (v.taxonomy_id, v.answer)
        )
    END AS live_answer
FROM verdict v
WHERE NOT EXISTS (SELECT FROM decision WHERE undoes = v.decision_id);

CREATE OR REPLACE VIEW live_model_answer AS
SELECT
    name_id,
    from_release,
    CASE
        WHEN taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy)
            OR answer = 'out of scope' THEN answer
        ELSE (
            SELECT code FROM code_mapping m
            WHERE m.taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy) AND is_certain
                AND (from_taxonomy_id, from_code) = (a.taxonomy_id, a.answer)
        )
    END AS live_answer
FROM model_answer a
WHERE to_release IS NULL;

CREATE OR REPLACE VIEW live_code AS
SELECT * FROM listing_code WHERE to_release IS NULL;

CREATE OR REPLACE VIEW pub.taxonomy AS
SELECT code, title, parent_code, level FROM active_taxon;
