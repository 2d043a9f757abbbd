from shelfsort.store.schema import sql_beside

revision = "0009"
down_revision = "0008"
upgrade = sql_beside(__file__)
