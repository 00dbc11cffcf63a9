"""One module per kind of job, each with a `KIND`. `wolfcast.jobs.kinds` lists them."""
