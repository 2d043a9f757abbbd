from shelfsort.store.schema import sql_beside

revision = "0015"
down_revision = "0016"
upgrade = sql_beside(__file__)
