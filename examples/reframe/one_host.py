"""ReFrame's settings for one host without a scheduler. A site has its own."""

site_configuration = {
    "systems": [
        {
            "name": "host",
            "hostnames": [".*"],
            "partitions": [
                {
                    "name": "local",
                    "scheduler": "local",
                    "launcher": "mpirun",
                    "environs": ["builtin"],
                    "max_jobs": 1,  # benchmarks that share a host disturb each other
                }
            ],
        }
    ]
}
