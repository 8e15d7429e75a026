"""`configdoc find`."""

import json

from support import run_command, write_files

PROJECT = {
    "src/shop/__init__.py": "",
    "src/shop/util.py": "import os\nA = 1\ndef f():\n    return os.getenv('SHOP_HOME')",
    "src/shop/settings.py": "class Settings:\n    def __init__(self, host='h', port=1, debug=False): ...",
    "src/shop/cli.py": "import argparse\ndef build():\n    p = argparse.ArgumentParser()\n    p.add_argument('--n', help='N.')",
    "src/shop/defaults.toml": "a = 1",
    "src/shop/tests/config.py": "A = B = C = D = 1",
    "tests/__init__.py": "",
}


def test_the_targets_of_the_working_folder(tmp_path):
    write_files(tmp_path, PROJECT)
    before = sorted(tmp_path.rglob("*"))
    found = json.loads(run_command("find", "--format", "json", cwd=tmp_path).stdout)
    assert found[0] == {"target": "shop.settings:Settings", "options": 3}
    assert {item["target"] for item in found} >= {"shop.cli:build", "shop:@env", "src/shop/defaults.toml"}
    assert not any("tests" in item["target"] for item in found)
    assert sorted(tmp_path.rglob("*")) == before


def test_the_lines_to_paste_give_a_page(site):
    site.write(PROJECT)
    lines = [line.strip() for line in run_command("find", "shop", cwd=site.root).stdout.splitlines()]
    site.write({"docs/conf.py": "\n".join(line for line in lines if " = " in line)})
    assert site.page(next(line for line in lines if line.startswith(".. "))).entry("host")


def test_an_empty_target_and_no_command_point_to_it(tmp_path):
    write_files(tmp_path, PROJECT)
    assert "`configdoc find shop`" in run_command("dump", "shop", cwd=tmp_path).stderr
    assert "configdoc find" in run_command(cwd=tmp_path).stderr


def test_every_settings_class_of_a_module_and_nothing_generated(tmp_path):
    classes = "class DbSettings:\n    port: int = 1\nclass MailSettings:\n    host: str = 'h'\n"
    classes += "class AppSettings:\n    a: int = 1\n    b: int = 2\n    db: DbSettings = DbSettings()\n"
    others = {"shop/migrations/m1.py": "class Migration:\n    ops = [Field(help='a'), Field(help='b')]\n"}
    others["shop/openapi_3_schema.json"] = '{"properties": {"a": {}}}'
    write_files(tmp_path, {"shop/__init__.py": "", "shop/settings.py": classes, **others})
    found = json.loads(run_command("find", "--format", "json", cwd=tmp_path).stdout)
    assert [item["target"] for item in found] == ["shop.settings:AppSettings", "shop.settings:MailSettings"]
