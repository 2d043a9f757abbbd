-- Each listing takes the strongest claim on any listing of its product, so a code outlives a
-- change of name. Among people's claims of one strength its own comes first, then the latest.
-- The other products of these listings' articles are worked out too, since they share codes.
CREATE OR REPLACE FUNCTION wanted_codes(listings integer[])
RETURNS TABLE (listing_id integer, code text, source text, status text, decision_id integer)
LANGUAGE plpgsql SET search_path = shelfsort SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
-- For one decision, planning takes ten times as long as running, so a connection keeps its plan.
IF cardinality(listings) <= 50 THEN
    SET LOCAL plan_cache_mode = force_generic_plan;
END IF;
RETURN QUERY
WITH given AS MATERIALIZED (
    SELECT product_id FROM listing WHERE listing_id = ANY(listings)
), scope AS MATERIALIZED (
    SELECT listing_id, product_id, name_id, name_key
    FROM listing JOIN listing_key USING (listing_id)
    WHERE product_id IN (
        SELECT product_id FROM given
        UNION ALL
        SELECT mate.product_id
        FROM given JOIN article_member m USING (product_id) JOIN article_member mate USING (article_id)
        WHERE m.to_release IS NULL AND mate.to_release IS NULL AND mate.product_id <> m.product_id
    )
), on_category AS MATERIALIZED (
    -- The planner takes a new verdict to have one member, and would read the taxonomy for each.
    SELECT verdict_id, decision_id, live_answer FROM standing_verdict
    WHERE verdict_id = ANY(ARRAY(SELECT DISTINCT verdict_id FROM scope JOIN verdict_member USING (name_id)))
), said AS MATERIALIZED (
    SELECT listing_id, product_id, 1 AS tier, live_answer, decision_id, verdict_id, s.name_key
    FROM scope s JOIN standing_verdict USING (product_id)
    UNION ALL
    SELECT listing_id, s.product_id, 2, live_answer, decision_id, verdict_id, name_key
    FROM scope s JOIN standing_verdict USING (name_key)
), claim AS (
    SELECT listing_id, product_id, tier, live_answer, decision_id, verdict_id AS recency FROM said
    UNION ALL
    -- Whoever codes a product and not its name means to leave its namesakes alone.
    SELECT l.listing_id, mate.product_id, 3, live_answer, decision_id, verdict_id
    FROM (SELECT DISTINCT ON (product_id) * FROM said ORDER BY product_id, tier, verdict_id DESC) giver
    JOIN product_state USING (product_id)
    JOIN article_member m ON m.product_id = giver.product_id AND m.to_release IS NULL
    JOIN article_member mate ON mate.article_id = m.article_id AND mate.to_release IS NULL
    JOIN listing l ON l.product_id = mate.product_id
    JOIN listing_key k ON k.listing_id = l.listing_id
    WHERE live_answer <> 'unsure' AND mate.product_id <> m.product_id AND k.name_key <> giver.name_key
    UNION ALL
    SELECT listing_id, s.product_id, 4, live_answer, decision_id, verdict_id
    FROM scope s JOIN rule_match USING (listing_id) JOIN standing_verdict USING (verdict_id)
    UNION ALL
    SELECT listing_id, s.product_id, 5, live_answer, decision_id, m.release_id
    FROM scope s JOIN live_verdict_member m USING (name_id) JOIN on_category USING (verdict_id)
    UNION ALL
    -- Of the classifier's answers for a product's names, the one already published holds.
    SELECT listing_id, product_id, 6, live_answer, NULL,
        (live_answer IS NOT DISTINCT FROM coalesce(code, status))::integer
    FROM scope JOIN live_model_answer USING (name_id) LEFT JOIN live_code USING (listing_id)
    WHERE live_answer IS NOT NULL
), own AS (
    SELECT DISTINCT ON (listing_id) * FROM claim ORDER BY listing_id, tier, recency DESC
), best AS (
    SELECT DISTINCT ON (product_id) * FROM own ORDER BY product_id, tier, recency DESC, listing_id
)
SELECT
    s.listing_id,
    CASE WHEN answer NOT IN ('out of scope', 'unsure') THEN answer END AS code,
    (ARRAY['person', 'person', 'article', 'rule', 'category', 'model'])[best.tier] AS source,
    CASE
        WHEN answer IS NULL THEN 'to review'
        WHEN answer IN ('out of scope', 'unsure') THEN answer
        ELSE 'coded'
    END AS status,
    coalesce(own.decision_id, best.decision_id) AS decision_id
FROM scope s
LEFT JOIN best USING (product_id)
LEFT JOIN own ON own.listing_id = s.listing_id AND own.tier = best.tier AND own.tier < 6
CROSS JOIN LATERAL (
    SELECT CASE WHEN own.tier IS NULL THEN best.live_answer ELSE own.live_answer END AS answer
) chosen;
END $$;
