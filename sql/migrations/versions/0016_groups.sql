-- Groups of products that stand in for each other in an index.

-- This table and the next are append-only, and belong to no release: no product ever moves, so
-- any release and any frozen month reads the same groups.
CREATE TABLE product_group (
    product_group_id integer PRIMARY KEY,
    title text NOT NULL,
    -- Where it was formed, and from how many products.
    category_id integer NOT NULL,
    founders integer NOT NULL CHECK (founders > 0)
);

-- A product's prices in another currency or unit are in another group. '' is for none.
CREATE TABLE group_member (
    product_id integer,
    currency text,
    unit text,
    product_group_id integer NOT NULL,
    -- The description that it was placed by, and its first month at the time.
    listing_id integer NOT NULL,
    month date NOT NULL,
    is_founder boolean NOT NULL,
    likeness real NOT NULL,
    PRIMARY KEY (product_id, currency, unit)
);
CREATE INDEX ON group_member (product_group_id);

-- Derived, and replaced whole at each refresh.
CREATE TABLE group_mars (
    category_id integer,
    retailer_id integer,
    month date NOT NULL,
    base_month date NOT NULL,
    products integer NOT NULL,
    groups integer NOT NULL,
    match double precision NOT NULL,
    homogeneity double precision NOT NULL,
    mars double precision NOT NULL,
    ungrouped_mars double precision NOT NULL,
    PRIMARY KEY (category_id, retailer_id)
);

ALTER TABLE index_mover ADD COLUMN product_group_id integer;
ALTER TABLE cpi_mover ADD COLUMN product_group_id integer;
