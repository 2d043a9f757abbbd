-- name: add_freeze
INSERT INTO month_freeze (decision_id, month, release_id) VALUES (:decision_id, :month, :release);

-- name: frozen_months
SELECT month, release_id FROM pub.frozen_month;
