# Two environments cover what users have. The vehicle's has NumPy 1.26, ROS 2 and no torch; the desk's has NumPy 2,
# the training tools and no ROS 2.
SHELL := bash
.DELETE_ON_ERROR:

PYTHON ?= python3
VEHICLE_PYTHON ?= $(PYTHON)
VEHICLE ?= .venv-vehicle
DESK ?= .venv
TORCH := torch==2.13.0
# NumPy 2 breaks a ROS 2 that was built on 1. Python 3.13 and later have only NumPy 2.
ROS_NUMPY := 'numpy<2; python_version < "3.13"'
WITH_ROS := source $(VEHICLE)/ros.sh &&
WITHOUT_ROS := unset PYTHONPATH && source $(DESK)/bin/activate &&

.PHONY: demo test test-vehicle test-live test-desk lint bench vehicle desk clean

demo: vehicle
	$(WITH_ROS) roadcast demo --output out/demo

test: test-desk test-vehicle test-live

test-desk: desk
	$(WITHOUT_ROS) pytest --ignore test/live/dds

test-vehicle: vehicle $(VEHICLE)/test.done
	$(WITH_ROS) python -m pytest --ignore test/training --ignore test/live/dds

test-live: vehicle $(VEHICLE)/test.done
	$(WITH_ROS) python -m pytest test/live/dds

lint: desk
	$(WITHOUT_ROS) ruff check && ruff format --check && lint-imports && mypy

bench: vehicle $(VEHICLE)/bench.done
	$(WITH_ROS) python -m benchmarks $(BENCH)

# colcon runs every time, and rebuilds only what has changed.
vehicle: $(VEHICLE)/runtime.done
	$(VEHICLE)/bin/python tools/ros_workspace.py

desk: $(DESK)/desk.done

$(VEHICLE)/runtime.done: pyproject.toml
	$(VEHICLE_PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) $(VEHICLE)
	$(VEHICLE)/bin/python -m pip install --quiet $(ROS_NUMPY) --editable .
	touch $@

$(VEHICLE)/test.done: $(VEHICLE)/runtime.done
	$(VEHICLE)/bin/python -m pip install --quiet $(ROS_NUMPY) --editable '.[test]'
	touch $@

$(VEHICLE)/bench.done: $(VEHICLE)/runtime.done
	$(VEHICLE)/bin/python -m pip install --quiet $(ROS_NUMPY) $(TORCH) --editable '.[bench,train]'
	touch $@

$(DESK)/desk.done: pyproject.toml
	$(PYTHON) -m venv $(DESK)
	$(DESK)/bin/python -m pip install --quiet 'numpy>=2' $(TORCH) --editable '.[fleet,train,test,lint]'
	touch $@

clean:
	rm -rf $(VEHICLE) $(DESK) build out *.egg-info
