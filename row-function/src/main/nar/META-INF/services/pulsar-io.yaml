name: wakeline-rows
description: Row topics and diff topics from Wakeline's data topics (release 0.1.0)
functionClass: io.wakeline.rows.function.RowFunction
