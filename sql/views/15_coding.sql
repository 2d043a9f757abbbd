CREATE OR REPLACE VIEW active_taxonomy AS
SELECT taxonomy_id, name FROM taxonomy t
WHERE NOT EXISTS (SELECT FROM decision WHERE undoes = t.decision_id)
ORDER BY taxonomy_id DESC
LIMIT 1;

CREATE OR REPLACE VIEW active_taxon AS
SELECT taxonomy_id, code, title, parent_code, level, is_service, translations, notes
FROM taxon WHERE taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy);

-- Each answer under any taxonomy that has a sure counterpart in the active one.
CREATE OR REPLACE VIEW carried_answer AS
SELECT taxonomy_id, code AS answer, code AS live_answer FROM active_taxon
UNION ALL
SELECT from_taxonomy_id, from_code, code FROM code_mapping
WHERE taxonomy_id = (SELECT taxonomy_id FROM active_taxonomy) AND is_certain
UNION ALL
SELECT taxonomy_id, outcome, outcome FROM taxonomy, (VALUES ('out of scope'), ('unsure')) o (outcome);

CREATE OR REPLACE VIEW standing_verdict AS
SELECT
    v.verdict_id, v.decision_id, v.taxonomy_id, v.answer, v.product_id, v.name_key, v.name,
    v.included, v.excluded, v.department, v.retailer_id, v.category_id, live_answer
FROM verdict v LEFT JOIN carried_answer USING (taxonomy_id, answer)
WHERE NOT EXISTS (SELECT FROM decision WHERE undoes = v.decision_id);

-- The names that verdicts on categories reach now, whether or not those verdicts stand.
CREATE OR REPLACE VIEW live_verdict_member AS
SELECT name_id, verdict_id, release_id FROM verdict_member m
WHERE NOT EXISTS (
    SELECT FROM decision moved JOIN decision undo ON undo.undoes = moved.decision_id
    WHERE moved.release_id = m.release_id
) AND NOT EXISTS (
    SELECT FROM verdict_exit x JOIN standing_decision USING (release_id)
    WHERE (x.name_id, x.verdict_id) = (m.name_id, m.verdict_id) AND x.release_id > m.release_id
);

CREATE OR REPLACE VIEW live_model_answer AS
SELECT name_id, from_release, live_answer
FROM model_answer LEFT JOIN carried_answer USING (taxonomy_id, answer)
WHERE to_release IS NULL;

CREATE OR REPLACE VIEW live_code AS
SELECT listing_id, code, source, status, decision_id, from_release, to_release
FROM listing_code WHERE to_release IS NULL;

CREATE OR REPLACE VIEW pub.taxonomy AS
SELECT code, title, parent_code, level FROM active_taxon;

-- A department matches whole, or as the start of a path such as "Food > Dairy > Milk".
CREATE OR REPLACE FUNCTION rule_holds(
    words text, department text, retailer_id integer,
    included text[], excluded text[], wanted_department text, wanted_retailer integer
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT words LIKE ALL(included) AND NOT words LIKE ANY(excluded)
        AND coalesce(starts_with(department, wanted_department), true)
        AND coalesce(retailer_id = wanted_retailer, true)
$$;

CREATE OR REPLACE VIEW rule_match AS
SELECT v.verdict_id, k.listing_id
FROM listing_key k
JOIN listing l USING (listing_id)
JOIN product p USING (product_id)
JOIN verdict v ON v.included IS NOT NULL AND rule_holds(
    k.words, k.department, p.retailer_id, v.included, v.excluded, v.department, v.retailer_id
);

-- Published answers that the classifier no longer gives. Where it is not confident, they would go.
CREATE OR REPLACE VIEW recode_change AS
SELECT name_id, live_answer AS old_answer, CASE WHEN is_confident THEN answer END AS new_answer
FROM live_model_answer a JOIN suggestion USING (name_id)
WHERE answer <> live_answer AND EXISTS (
    SELECT FROM listing JOIN live_code USING (listing_id) WHERE name_id = a.name_id AND source = 'model'
);

-- An item is answered by a person's decision on it, under the taxonomy of the draw.
CREATE OR REPLACE VIEW audit_answer AS
SELECT
    i.audit_id, i.position, n.name_id, n.name, r.retailer, i.code, t.title AS code_title, i.source,
    coalesce(said.answer, passed.answer) AS answer,
    coalesce(said.decided_by, passed.decided_by) AS decided_by
FROM audit_item i
JOIN audit a USING (audit_id)
JOIN taxon t USING (taxonomy_id, code)
JOIN listing l USING (listing_id)
JOIN listing_key k USING (listing_id)
JOIN name n USING (name_id)
JOIN product USING (product_id)
JOIN retailer r USING (retailer_id)
LEFT JOIN LATERAL (
    SELECT answer, decided_by FROM standing_verdict v JOIN decision USING (decision_id)
    WHERE v.taxonomy_id = a.taxonomy_id AND (v.name_key = k.name_key OR v.product_id = l.product_id)
    ORDER BY v.product_id NULLS LAST, verdict_id DESC
    LIMIT 1
) said ON true
LEFT JOIN LATERAL (
    SELECT 'unsure' AS answer, decided_by FROM abstention JOIN standing_decision d USING (decision_id)
    WHERE name_key = k.name_key AND d.release_id > a.release_id
    LIMIT 1
) passed ON true;

CREATE OR REPLACE VIEW pub.code_history AS
SELECT
    l.product_id, n.name, c.code, c.status AS code_status, c.source AS code_source, c.decision_id,
    d.decided_by, d.decided_at, c.from_release, c.to_release
FROM listing_code c
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN decision d USING (decision_id);

CREATE OR REPLACE VIEW pub.label AS
SELECT DISTINCT ON (name_key)
    v.name, v.live_answer AS code, decision_id, d.decided_by, d.decided_at,
    EXISTS (SELECT FROM listing_key WHERE name_key = v.name_key) AS is_seen
FROM standing_verdict v JOIN decision d USING (decision_id)
WHERE name_key IS NOT NULL
ORDER BY name_key, verdict_id DESC;

CREATE OR REPLACE VIEW pub.rule AS
SELECT decision_id, d.summary, v.live_answer AS code, d.decided_by, d.decided_at
FROM standing_verdict v JOIN decision d USING (decision_id)
WHERE included IS NOT NULL;

CREATE OR REPLACE VIEW pub.classifier AS
SELECT run_id, names, labels, target_precision, threshold, held_out, held_out_accuracy
FROM classifier;

CREATE OR REPLACE VIEW pub.audit AS
SELECT audit_id, drawn_by, drawn_at, retailer, name, code, source AS code_source, answer, decided_by
FROM audit_answer JOIN audit USING (audit_id);
