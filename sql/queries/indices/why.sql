-- name: cpi_state
SELECT release_id, notes FROM cpi_refresh;

-- name: cpi_of_code
SELECT * FROM pub.cpi WHERE code = :code ORDER BY period;

-- name: cpi_below
-- The code and all below it, each with the child of the code that it lies under.
WITH RECURSIVE below AS (
    SELECT code, NULL::text AS branch FROM cpi_value WHERE period = :month AND code = :code
    UNION ALL
    SELECT v.code, coalesce(below.branch, v.code)
    FROM below JOIN cpi_value v ON v.period = :month AND v.parent_code = below.code
)
SELECT
    v.*, branch,
    NOT EXISTS (SELECT FROM cpi_value WHERE period = :month AND parent_code = v.code) AS is_lowest
FROM below JOIN cpi_value v ON v.code = below.code AND v.period = :month
ORDER BY abs(monthly_contribution) DESC NULLS LAST, weight DESC, v.code;

-- name: cpi_movers
SELECT * FROM pub.cpi_mover WHERE period = :month AND code = ANY(:codes)
ORDER BY abs(contribution) DESC, code, product_id;

-- name: cpi_of_children
SELECT period, code, title, contribution, monthly_contribution FROM cpi_value
WHERE parent_code = :code
ORDER BY code, period;

-- name: cpi_above
WITH RECURSIVE above AS (
    SELECT code, title, parent_code, level FROM cpi_value WHERE period = :month AND code = :code
    UNION ALL
    SELECT v.code, v.title, v.parent_code, v.level
    FROM above JOIN cpi_value v ON v.period = :month AND v.code = above.parent_code
)
SELECT code, title FROM above WHERE code <> :code ORDER BY level;
