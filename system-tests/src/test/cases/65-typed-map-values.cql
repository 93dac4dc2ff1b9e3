-- The values of a map are compared by their own type, at any depth, and its keys stay as they are.
CREATE TYPE shelf_size (width double, label text)
CREATE TYPE shelf_row (counts frozen<map<text, int>>)
CREATE TABLE shelves (id int PRIMARY KEY, units map<text, int>, seen map<int, timestamp>, due map<text, date>, prices map<text, decimal>, ratios map<text, double>, sizes map<text, frozen<shelf_size>>, grid map<text, frozen<map<text, bigint>>>, rows list<frozen<shelf_row>>, tags map<text, text>) WITH cdc = true
INSERT INTO shelves (id, units, seen, due, prices, ratios, tags) VALUES (1, {'a': 90, 'eu.west': -5, '': 1}, {7: 2024}, {'a': '0999-12-31'}, {'eur': 0.100000000000000001}, {'a': NaN}, {'colour': 'red'})
INSERT INTO shelves (id, units, seen, due, prices, ratios, tags) VALUES (2, {'a': 1200, 'eu.west': -40, '_id': 3, 'größe': 4}, {7: '2024-02-29T00:00:00Z'}, {'a': '2024-02-29'}, {'eur': 0.100000000000000002}, {'a': 1e-7}, {'colour': 'dark red'})
INSERT INTO shelves (id, sizes, grid, rows) VALUES (3, {'top': {width: 10.5, label: 'x'}}, {'r': {'c': 9007199254740993}}, [{counts: {'a': 9}}, {counts: {'a': 100}}])
#count shelves 3
#doc shelves 1 {"units":{"a":90,"eu.west":-5,"":1},"ratios":{"a":"NaN"},"_wakeline_fields":null}
#typed-maps
#hits shelves 1 {"bool":{"filter":[{"ids":{"values":["2"]}},{"range":{"units.a":{"gte":200,"lte":9999}}}]}}
#hits shelves 1 {"range":{"units.a":{"gte":200,"lte":9999}}}
#hits shelves 1 {"range":{"units.eu.west":{"lt":-10}}}
#hits shelves 1 {"term":{"units._id":3}}
#hits shelves 1 {"term":{"units.größe":4}}
#hits shelves 1 {"range":{"seen.7":{"lt":"1971-01-01"}}}
#hits shelves 1 {"range":{"due.a":{"gte":"2024-02-29||-1y"}}}
#hits shelves 1 {"term":{"prices.eur.keyword":"0.100000000000000002"}}
#hits shelves 1 {"range":{"ratios.a":{"lt":0.001}}}
#hits shelves 1 {"range":{"sizes.top.width":{"gt":9}}}
#hits shelves 1 {"term":{"sizes.top.label":"x"}}
#hits shelves 1 {"term":{"grid.r.c":9007199254740993}}
#hits shelves 0 {"term":{"grid.r.c":9007199254740992}}
#hits shelves 1 {"range":{"rows.counts.a":{"gt":50}}}
#hits shelves 1 {"range":{"rows.counts.a":{"lt":10}}}
#hits shelves 1 {"term":{"tags.colour":"red"}}
#hits shelves 2 {"exists":{"field":"units"}}
#hits shelves 0 {"term":{"units.absent":1}}
-- A field that the value's type gains is searchable under old and new keys.
ALTER TYPE shelf_size ADD depth int
UPDATE shelves SET sizes['top'] = {depth: 100}, sizes['low'] = {depth: 9} WHERE id = 3
#hits shelves 1 {"bool":{"filter":[{"range":{"sizes.top.depth":{"gt":50}}},{"range":{"sizes.low.depth":{"lt":50}}}]}}
DELETE units['a'] FROM shelves WHERE id = 2
#hits shelves 1 {"exists":{"field":"units.a"}}
-- A table that is created again with another value type gets new fields.
DROP TABLE shelves
CREATE TABLE shelves (id int PRIMARY KEY, units map<text, double>) WITH cdc = true
INSERT INTO shelves (id, units) VALUES (4, {'a': 0.5})
#ids shelves ["4"]
#hits shelves 1 {"range":{"units.a":{"gt":0.4,"lt":0.6}}}
