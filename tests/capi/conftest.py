import pytest

import greyfast as gf


@pytest.fixture(params=gf.info()["available_simd"])
def simd(request):
    """Runs a test on each instruction set, in both C and Python."""
    import c_library as c

    c.configure(0, request.param.encode())
    with gf.config(engine="cpp", simd=request.param):
        yield request.param
    c.configure(0, None)
