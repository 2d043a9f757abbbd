from shelfsort.store.schema import sql_beside

revision = "0011"
down_revision = "0010"
upgrade = sql_beside(__file__)
