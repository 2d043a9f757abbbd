-- Each time that the whole catalogue was fitted: for publishing, or in a trial of a refit.
CREATE TABLE fit_check (
    check_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    checked_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    names integer NOT NULL,
    -- Some assignments of the time. The check stands while they do, so it follows any rollback.
    witnesses jsonb NOT NULL,
    -- What a refit would have changed. Null for a fit that was published.
    trial jsonb,
    -- The settings of the fit that was live.
    method text NOT NULL,
    affinity text NOT NULL
);
