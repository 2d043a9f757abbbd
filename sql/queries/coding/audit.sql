-- name: draw_audit
INSERT INTO audit (release_id, taxonomy_id, drawn_by)
SELECT (SELECT max(release_id) FROM release), taxonomy_id, :who FROM active_taxonomy;
INSERT INTO audit_item (audit_id, position, listing_id, code, source)
SELECT (SELECT max(audit_id) FROM audit), row_number() OVER (), *
FROM (
    SELECT listing_id, code, source FROM product_state JOIN live_code USING (listing_id)
    WHERE source <> 'person' AND code IS NOT NULL
    ORDER BY random()
    LIMIT :size
) drawn;

-- name: audit_items
SELECT * FROM audit_answer
WHERE audit_id = coalesce(CAST(:audit_id AS bigint), (SELECT max(audit_id) FROM audit))
ORDER BY position;

-- name: taxonomy_of_audit
SELECT taxonomy_id FROM audit WHERE audit_id = :audit_id;
