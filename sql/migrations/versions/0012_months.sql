-- A new month's table is filled first and attached afterwards, which builds its indexes at once.

DROP FUNCTION ensure_month;

CREATE FUNCTION open_month(day date) RETURNS text LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    part text := 'observation_' || to_char(day, 'YYYY_MM');
BEGIN
    IF to_regclass(part) IS NULL THEN
        EXECUTE format('CREATE TABLE %I (LIKE observation INCLUDING ALL EXCLUDING INDEXES)', part);
    END IF;
    RETURN part;
END $$;

-- Attaching, unlike CREATE ... PARTITION OF, neither blocks readers nor waits for them.
CREATE FUNCTION attach_month(day date) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    first_day date := date_trunc('month', day);
    part regclass := open_month(day);
BEGIN
    IF NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = part) THEN
        EXECUTE format(
            'ALTER TABLE observation ATTACH PARTITION %s FOR VALUES FROM (%L) TO (%L)',
            part, first_day, (first_day + interval '1 month')::date
        );
    END IF;
END $$;
