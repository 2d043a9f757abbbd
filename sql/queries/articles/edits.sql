-- name: product
SELECT product_id, article_id, retailer, name FROM pub.article_product
WHERE product_id = CAST(:id AS bigint);

-- name: parted_by
-- The standing decision that says that products of these two articles differ.
SELECT max(decision_id) FROM standing_pair_verdict v
JOIN article_member a ON a.product_id = v.product_id AND a.to_release IS NULL
JOIN article_member b ON b.product_id = v.other_id AND b.to_release IS NULL
WHERE NOT is_same AND (a.article_id, b.article_id) IN ((:one, :other), (:other, :one));

-- name: members
SELECT product_id FROM article_member JOIN product_state USING (product_id)
WHERE article_id = :article AND to_release IS NULL;

-- name: add_pair_verdicts
INSERT INTO pair_verdict (decision_id, product_id, other_id, is_same)
SELECT :decision_id, least(:product, other), greatest(:product, other), :is_same
FROM unnest(CAST(:others AS integer[])) other;

-- name: merge
WITH moved AS (
    UPDATE article_member SET to_release = :release WHERE article_id = :gone AND to_release IS NULL
    RETURNING *
)
INSERT INTO article_member (product_id, article_id, partner_id, score, reason, from_release)
SELECT product_id, :kept, partner_id, score, reason, :release FROM moved WHERE product_id <> :product
UNION ALL
SELECT product_id, :kept, :partner, 1, 'joined by a person', :release FROM moved WHERE product_id = :product;

-- name: split
-- Those that were joined to the product stay, but no longer for that reason.
WITH changed AS (
    UPDATE article_member SET to_release = :release
    WHERE article_id = :article AND to_release IS NULL AND :product IN (product_id, partner_id)
    RETURNING product_id
)
INSERT INTO article_member (product_id, article_id, from_release)
SELECT
    product_id,
    CASE WHEN product_id = :product THEN (SELECT max(article_id) + 1 FROM article_member) ELSE :article END,
    :release
FROM changed;

-- name: suggestions
SELECT * FROM pub.article_suggestion
ORDER BY score DESC, product_id, other_product_id
LIMIT :limit OFFSET :offset;

-- name: count_suggestions
SELECT count(*) FROM (SELECT FROM pub.article_suggestion LIMIT :limit) some_pairs;

-- name: changed_since
-- The latest decision or undo after `seen` on these articles' products.
SELECT max(d.release_id) FROM decision d
JOIN pair_verdict v ON v.decision_id = coalesce(d.undoes, d.decision_id)
JOIN article_member m ON m.product_id IN (v.product_id, v.other_id) AND m.to_release IS NULL
WHERE d.release_id > :seen AND m.article_id = ANY(CAST(:articles AS integer[]));
