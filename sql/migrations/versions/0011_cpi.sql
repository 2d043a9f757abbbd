-- The CPI: its weights, series and decisions on prices, what was published, and the stored result.

-- One publication freezes many months.
ALTER TABLE month_freeze DROP CONSTRAINT month_freeze_pkey, ADD PRIMARY KEY (decision_id, month);

-- The tables down to published_value are append-only: a row holds until its decision is undone.
CREATE TABLE weight (
    decision_id integer NOT NULL REFERENCES decision,
    taxonomy_id integer NOT NULL REFERENCES taxonomy,
    year integer,
    code text NOT NULL,
    retailer text,
    weight double precision NOT NULL CHECK (weight >= 0),
    UNIQUE (decision_id, year, code, retailer)
);

CREATE TABLE series_value (
    decision_id integer REFERENCES decision,
    taxonomy_id integer NOT NULL REFERENCES taxonomy,
    code text,
    period date CHECK (extract(day FROM period) = 1),
    index double precision NOT NULL CHECK (index > 0),
    PRIMARY KEY (code, period, decision_id)
);

CREATE TABLE price_decision (
    decision_id integer PRIMARY KEY REFERENCES decision,
    product_id integer NOT NULL REFERENCES product,
    month date NOT NULL CHECK (extract(day FROM month) = 1),
    is_accepted boolean NOT NULL,
    reason text NOT NULL CHECK (reason <> ''),
    -- What the person saw.
    listing_id integer NOT NULL,
    price double precision NOT NULL,
    currency text,
    unit text
);

CREATE TABLE publication (
    decision_id integer PRIMARY KEY REFERENCES decision,
    first_month date NOT NULL,
    last_month date NOT NULL CHECK (last_month >= first_month),
    settings jsonb NOT NULL,
    notes jsonb NOT NULL
);

-- The state of shelfsort.indices.chain.Chain, from which rates follow and later months go on.
CREATE TABLE published_value (
    decision_id integer REFERENCES publication,
    is_regular boolean,
    period date,
    node text,
    parent text NOT NULL,
    title text,
    has_headline boolean NOT NULL,
    level double precision NOT NULL,
    points double precision NOT NULL,
    weight double precision,
    covered double precision NOT NULL,
    source smallint NOT NULL,
    matched integer NOT NULL,
    PRIMARY KEY (decision_id, is_regular, period, node)
);

-- In the next two, rows with a decision were published with it. The rest are derived, like the
-- tables after them, and replaced at each refresh.
CREATE TABLE cpi_mover (
    decision_id integer REFERENCES publication,
    period date NOT NULL,
    code text NOT NULL,
    retailer text,
    cause text NOT NULL,
    listing_id integer,
    previous_price double precision,
    price double precision,
    currency text,
    unit text,
    contribution double precision NOT NULL
);
CREATE INDEX ON cpi_mover (period, code);

CREATE TABLE odd_price (
    decision_id integer REFERENCES publication,
    month date NOT NULL,
    product_id integer NOT NULL,
    listing_id integer NOT NULL,
    previous_price double precision NOT NULL,
    price double precision NOT NULL,
    currency text,
    unit text,
    effect double precision NOT NULL
);

CREATE TABLE cpi_refresh (
    release_id integer NOT NULL REFERENCES release,
    settings jsonb NOT NULL,
    notes jsonb NOT NULL
);
CREATE UNIQUE INDEX ON cpi_refresh ((true));

CREATE TABLE cpi_value (
    period date,
    code text,
    title text NOT NULL,
    index double precision,
    monthly_rate double precision,
    annual_rate double precision,
    contribution double precision,
    weight_covered double precision NOT NULL,
    monthly_contribution double precision,
    weight double precision,
    parent_code text,
    level integer NOT NULL,
    matched integer NOT NULL,
    is_imputed boolean NOT NULL,
    is_thin boolean NOT NULL,
    is_published boolean NOT NULL,
    regular_index double precision,
    PRIMARY KEY (period, code)
);
