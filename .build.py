"""Met dans la wheel les fichiers que copie `hax606x init`."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CourseFiles(BuildHookInterface):
    """Comme force-include, mais s'installe aussi une fois l'examen renommé."""

    def initialize(self, version: str, build_data: dict) -> None:
        for name in self.config["files"] if version != "editable" else []:
            if Path(self.root, name).exists():
                build_data["force_include"][name] = f"hax606x/course-files/{name}"
