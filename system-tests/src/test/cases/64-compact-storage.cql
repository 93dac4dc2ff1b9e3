-- The layouts of COMPACT STORAGE. Rows come from the first backfill and from the commit log.
CREATE TABLE compact_static (k int PRIMARY KEY, a text, b int) WITH COMPACT STORAGE
CREATE TABLE compact_keys (k int, c int, PRIMARY KEY (k, c)) WITH COMPACT STORAGE
CREATE TABLE compact_counter (k int PRIMARY KEY, n counter) WITH COMPACT STORAGE AND cdc = true
CREATE TABLE compact_dense (k int, c int, d int, v text, PRIMARY KEY (k, c, d)) WITH COMPACT STORAGE AND CLUSTERING ORDER BY (c ASC, d DESC)
INSERT INTO compact_static (k, a, b) VALUES (1, 'old', 1)
INSERT INTO compact_keys (k, c) VALUES (1, 1)
INSERT INTO compact_dense (k, c, d, v) VALUES (1, 1, 1, 'old')
INSERT INTO compact_dense (k, c, v) VALUES (1, 1, 'old without d')
ALTER TABLE compact_static WITH cdc = true
ALTER TABLE compact_keys WITH cdc = true
ALTER TABLE compact_dense WITH cdc = true
#doc compact_static 1 {"a":"old","b":1}
#ids compact_keys [[1,1]]
#count compact_dense 2
#has compact_dense old without d
INSERT INTO compact_static (k, a) VALUES (2, 'new')
DELETE FROM compact_static WHERE k = 1
#ids compact_static [2]
#doc compact_static 2 {"a":"new","b":null}
INSERT INTO compact_keys (k, c) VALUES (1, 2)
DELETE FROM compact_keys WHERE k = 1 AND c = 1
#ids compact_keys [[1,2]]
UPDATE compact_counter SET n = n + 4 WHERE k = 1
#doc compact_counter 1 {"n":4}
INSERT INTO compact_dense (k, c, v) VALUES (1, 2, 'new without d')
INSERT INTO compact_dense (k, c, d, v) VALUES (1, 2, 2, 'new')
#count compact_dense 4
#has compact_dense new without d
DELETE FROM compact_dense WHERE k = 1 AND c = 1
#count compact_dense 2
