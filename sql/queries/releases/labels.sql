-- name: live_labels
-- Those that have the better right to a label come first: its holder, then a person's choice.
SELECT category_id, label, from_release = :release AND NOT EXISTS (
    SELECT FROM category_version WHERE (category_id, label, to_release) = (c.category_id, c.label, :release)
) AS is_new
FROM category_version c
WHERE to_release IS NULL AND EXISTS (SELECT FROM category_version WHERE from_release = :release)
ORDER BY is_new, is_named DESC, category_id;

-- name: relabel
UPDATE category_version SET label = :label WHERE category_id = :id AND to_release IS NULL;
