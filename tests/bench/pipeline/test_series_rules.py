"""A user's readings over time are scored with gaps and outages, with no config but their entry."""

import pandas as pd
from projects import Project


def test_a_dataset_with_times_is_compared_and_one_without_is_not(tmp_path):
    log = "source,target,hour,flow\n" + "".join(
        f"{ends},{hour},{10 + 2 * hour}\n" for hour in range(20) for ends in ("a,b", "b,c")
    )
    project = Project(tmp_path)
    project.write(log_csv=log, roads_csv="source,target,time,flow\na,b,4,10\nb,c,6,10\n")
    project.configure(
        scale="smoke",
        only=["gaps-and-outages"],
        datasets={name: {"task": "flows", "path": f"{name}.csv"} for name in ("log", "roads")},
        comparisons={"gaps-and-outages": {"methods": {"Auto": None}}},
    )
    project.run("all")
    means = pd.read_csv(project / "results/tables/gaps-and-outages.csv")
    assert set(means["dataset"]) == {"log"}
    errors = means.pivot_table("rmse", "split", "method")
    assert errors.loc["50% read, scattered"].idxmin() == "Interpolation"
    assert '<figure id="gaps-and-outages">' in (project / "results/report.html").read_text("utf-8")
