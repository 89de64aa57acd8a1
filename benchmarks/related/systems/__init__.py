"""One module for each system. Each has two functions, which run in processes of their own:

build(workload, folder) -> Figures              fills the empty folder; reports `build_seconds`
measure(workload, folder) -> dict[str, Figures]  a row of the table for each way of asking
"""
