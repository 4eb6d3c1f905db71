"""Read a task's goal and its rules of placement out of LIBERO's environment."""

from typing import Any

import mujoco

from viewshift.tasks.goal import Goal, InRegion, JointPast, OnObject, OnRegion, Predicate
from viewshift.tasks.placement import Placement, Slide, Spot

# For each predicate on a joint: its opposite, and the method by which LIBERO tests it.
_JOINT_STATES = {
    "open": ("close", "is_open"),
    "close": ("open", "is_close"),
    "turnon": ("turnoff", "turn_on"),
    "turnoff": ("turnon", "turn_off"),
}


def read_goal(problem: Any) -> Goal:
    """Return the goal of LIBERO's `problem`, which is its environment's `env`."""
    states = problem.parsed_problem["goal_state"]
    return Goal(predicates=tuple(_predicate(problem, *state) for state in states))


def read_burners(problem: Any) -> dict[str, JointPast]:
    """Return each stove's burner, and when it is lit."""
    return {
        site: _joint_past(problem, "turnon", stove)
        for stove in problem.visualization_sites_list
        for site, _ in problem.get_object(stove).object_properties["vis_site_names"].values()
    }


def _predicate(problem: Any, verb: str, name: str, place: str | None = None) -> Predicate:
    if not place:
        return _joint_past(problem, verb, name)
    text, body = f"{verb} {name} {place}", problem.objects_dict[name].root_body
    if verb == "in":
        return InRegion(text=text, body=body, site=place)
    if place in problem.objects_dict:
        return OnObject(text=text, body=body, base=problem.objects_dict[place].root_body)
    owner = problem.get_object(problem.object_sites_dict[place].parent_name)
    return OnRegion(text=text, body=body, site=place, base=owner and owner.root_body)


def _joint_past(problem: Any, verb: str, name: str) -> JointPast:
    part, (opposite, method) = problem.get_object(name), _JOINT_STATES[verb]
    whole = problem.get_object(part.parent_name) if name in problem.object_sites_dict else part
    ranges = whole.object_properties["articulation"]
    own, other = ranges[f"default_{verb}_ranges"], ranges[f"default_{opposite}_ranges"]
    threshold, [joint] = min(own) if min(own) > max(other) else max(own), part.joints
    return JointPast(
        text=f"{verb} {name}",
        joint=joint,
        threshold=threshold,
        sign=1 if threshold > max(other) else -1,
        inclusive=getattr(whole, method)(threshold),
    )


def read_placement(problem: Any) -> Placement:
    """Return the rules of a `problem` that has been loaded once, and has not been reset."""
    joints = [
        (joint, rule.joint_ranges)
        for rule in problem.object_property_initializers
        for joint in problem.get_object(rule.name).joints
    ]
    # Until the first reset, the MJCF has every fixture at the origin.
    model = mujoco.MjModel.from_xml_string(problem.model.get_xml())
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    stages = (
        problem.placement_initializer,
        problem.conditional_placement_initializer,
        problem.conditional_placement_on_objects_initializer,
    )
    spots = [
        _spot(problem, sampler, stage.sample_args[name] or {}, data)
        for stage in stages
        for name, sampler in stage.samplers.items()
    ]
    return Placement(joints=tuple(joints), spots=tuple(spots))


def _spot(problem: Any, sampler: Any, given: dict[str, Any], data: mujoco.MjData) -> Spot:
    [item], [x_m], [y_m] = sampler.mujoco_objects, sampler.x_ranges, sampler.y_ranges
    upon, site = problem.get_object(given.get("reference")), given.get("site_name")
    inside = type(sampler).__name__.startswith("InSite")
    margin_m = item.horizontal_radius * (sampler.ensure_object_boundary_in_range and not inside)
    x, y, z = (0, 0, upon.top_offset[2] * (not inside)) if upon else sampler.reference_pos
    turns = sampler.rotation
    turns = turns if isinstance(turns, dict) else {sampler.rotation_axis: turns}
    drawers = problem.object_sites_dict[site].joints if site else []
    return Spot(
        body=item.root_body,
        joint=None if problem.is_fixture(item.name) else item.joints[-1],
        x_m=(x_m[0] + margin_m, x_m[1] - margin_m),
        y_m=(y_m[0] + margin_m, y_m[1] - margin_m),
        offset_m=(x, y, z + sampler.z_offset),
        upon=upon and upon.root_body,
        region_m=site and data.site(site).xpos.tolist(),
        slide=next((Slide(joint=j, axis=data.joint(j).xaxis.tolist()) for j in drawers), None),
        turns_rad=tuple(("xyz".index(axis), min(r), max(r)) for axis, r in turns.items()),
        keeps_clear=sampler.ensure_valid_placement,
        radius_m=item.horizontal_radius,
        bottom_m=item.bottom_offset[2],
        top_m=item.top_offset[2],
    )
