-- name: add_publication
INSERT INTO publication (decision_id, first_month, last_month, settings, notes)
VALUES (:decision_id, :first, :last, :settings, :notes);

-- name: cpi_is_current
SELECT EXISTS (SELECT FROM cpi_refresh WHERE release_id = :release AND settings = :settings);

-- name: clear_cpi
DELETE FROM cpi_value;
DELETE FROM cpi_mover WHERE decision_id IS NULL;
DELETE FROM cpi_refresh;
INSERT INTO cpi_refresh (release_id, settings, notes) VALUES (:release, :settings, :notes);

-- name: odd_prices_until
SELECT month, retailer, product_id, name, previous_price, price, currency, unit, status, reason,
    decided_by
FROM pub.odd_price o
WHERE month <= :last AND NOT EXISTS (
    -- A decision that came after its month was frozen has no part in the figures.
    SELECT FROM pub.frozen_month f JOIN decision d ON d.release_id > f.release_id
    WHERE f.month = o.month AND d.decision_id = o.decision_id
)
ORDER BY month, retailer, name;
