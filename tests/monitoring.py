"""The real monitoring data as long tables."""

import pandas as pd


def extensometers(folder):
    df = pd.read_csv(folder / "usgs_houston_extensometers.csv", parse_dates=["DATE"])
    return df.set_axis(["unique_id", "ds", "y"], axis=1)


def rods(folder):
    files = sorted(folder.glob("settlement_rod_*.csv"))
    df = pd.concat(pd.read_csv(file, header=None, parse_dates=[1]) for file in files)
    return df[[0, 1, 6]].set_axis(["unique_id", "ds", "y"], axis=1)


def insar(folder):
    df = pd.read_csv(folder / "insar_2500pts_wide.csv").drop(columns=["pnt_lat", "pnt_lon"])
    df = df.melt("pnt_id").set_axis(["unique_id", "ds", "y"], axis=1)
    return df.assign(ds=pd.to_datetime(df["ds"], format="d_%Y%m%d"))


MONITORING = {"extensometers": extensometers, "rods": rods, "InSAR": insar}
