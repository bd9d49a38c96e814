//! Which tier a command is in. Every command here is text for `keryx shell-gate explain`: none is run.

use std::fmt::Write;

use testkit::Value;
use testkit::client::installed;

use crate::shell_gate_support::{assert_tier, busy_project, clean_project};

#[test]
fn everyday_work_is_harmless() {
    assert_tier(
        &busy_project(),
        "harmless",
        r#"
        cargo test --workspace 2>&1 | tail -20
        cd src && ls -la; git -C .. status --short
        git add -A && git commit -m "$(cat <<'EOF'⏎1) Don't `rm -rf notes` (or git reset --hard⏎EOF⏎)"
        cat > clean.sh <<'EOF'⏎rm -rf notes⏎EOF
        echo 'rm -rf notes' # rm -rf notes
        grep -rn "DROP TABLE" . | awk '{print $1}'
        sed -i 's/a/b/' src/lib.rs
        npx tsc --noEmit && uv run pytest -q && python3 -m pytest && npm run build
        ./gradlew test
        for f in src/*.rs; do wc -l "$f"; done
        kubectl -n shop get pods
        kubectl delete namespace old --dry-run=client
        terraform plan -destroy
        terraform destroy --help
        psql -c "SELECT * FROM notes WHERE body = 'x; DROP TABLE users'"
        sqlite3 :memory: 'DROP TABLE t'
        ssh web 'ls /srv'
        git checkout -b topic; git checkout main; git restore --staged .; git reset HEAD~1; git clean -nfd
        git push origin main
        git push --force-with-lease origin topic
        git checkout -- README.md docs
        git show HEAD:README.md > README.md; git show HEAD:src/lib.rs > src/old.rs
        command -v rm
    "#,
    );
}

#[test]
fn deleting_what_can_be_had_again_is_harmless() {
    assert_tier(
        &busy_project(),
        "harmless",
        r#"
        rm -rf target node_modules/ missing
        rm -rf target/debug/* ./{dist,build}
        rm -rf docs README.md *.log
        rm -rf ~/.cache/tool ../tmp/work
        d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d" && rm -rf *
        (cd docs && rm -rf *)
        rm -rf "$APP/node_modules"
        find . -name __pycache__ -type d -exec rm -rf {} +
        find . \( -name '*.pyc' -o -name '*.md' \) -delete
        find . -type d -empty -delete
        find . -maxdepth 1 -name '*.txt' -delete
        find . -name notes -delete
        git clean -f
        find docs -type f | xargs rm
        rm notes
        rm -rf ''
        rsync -a --delete a/ b/
        git stash -u && git clean -fd
        git stash && git reset --hard
    "#,
    );
}

#[test]
fn deleting_what_git_cannot_restore_is_destructive() {
    assert_tier(
        &busy_project(),
        "destructive",
        r#"
        rm -rf notes
        rm -r src
        rm --recursive data/a
        rm notes -fR
        rm -rf .git
        rm -rf .
        rm -rf *
        rm -rf n*s
        rm -rf {target,notes}
        rm -rf ~
        rm -rf "$HOME/Documents"
        rm -rf target/../notes
        rm -rf "$UNSET"/*
        ls && sudo -u me env A=1 /bin/rm -rf notes || true
        timeout 5 bash -lc 'cd src; rm -rf ../notes'
        echo "$(rm -rf notes)"
        cat <<EOF⏎`rm -rf notes`⏎EOF
        sh <<'EOF'⏎rm -rf notes⏎EOF
        echo 'rm -rf notes' | sh
        eval "rm -rf notes"
        (cd docs); rm -rf notes
        cd missing; rm -rf *
        d=notes; rm -rf "$d"
        for d in target notes; do rm -rf $d; done
        npx rimraf notes
        find . 2>/dev/null -delete
        find . -delete -name '*.pyc'
        find . -name '*.txt' -exec rm {} \;
        find . ! -name '*.pyc' -delete
        find . -name '*.pyc' -o -name '*.txt' -print0 | xargs -0 rm -f
        find ~ -mtime +30 -delete
        rm -rf $(find . -name notes)
        shred -u .env
        find . -name .git -exec rm -rf {} +
        export D=~/Documents; rm -rf $D
        ssh web 'sudo rm -rf /srv/app'
        d='docs notes'; rm -rf $d
        mv notes old && rm -rf old
        cd "$somewhere" && rm -rf notes
        cat list | xargs rm -rf
        rm -rf "$target"
        echo A=1 > .env
        > notes/plan.txt
        python3 -c 'import shutil; shutil.rmtree("notes")'
    "#,
    );
}

#[test]
fn a_launcher_changes_nothing_about_what_it_runs() {
    let scratch = busy_project();
    for launcher in [
        "uv run",
        "uv run --with a",
        "pixi run",
        "pnpx",
        "bun x",
        "pnpm dlx",
        "conda run -n base",
        "mise exec --",
        "poetry run timeout 5",
        "npx cross-env A=1",
    ] {
        let commands = |path: &str| {
            format!(
                "{launcher} rm -rf {path}
                {launcher} rimraf {path}
                {launcher} sh -c 'rm -rf {path}'"
            )
        };
        assert_tier(&scratch, "destructive", &commands("src"));
        assert_tier(&scratch, "harmless", &commands("target"));
    }
    assert_tier(
        &scratch,
        "destructive",
        "pnpm --filter web exec rimraf docs",
    );
    assert_tier(&scratch, "harmless", "trap - EXIT");
}

#[test]
fn a_name_that_looks_like_a_pattern_is_still_found() {
    let scratch = clean_project();
    scratch.write("app/[id]/page.tsx", "committed\n");
    scratch.commit("Add a page");
    scratch.write("app/[id]/page.tsx", "changed\n");
    scratch.write("{café}/menu.txt", "untracked\n");
    assert_tier(
        &scratch,
        "destructive",
        "
        rm -rf app/[id]
        rm -rf 'app/[id]'
        cd 'app/[id]' && git restore .
        git restore app/[id]
        rm -rf {caf?}
    ",
    );
}

#[test]
fn discarding_work_is_destructive_only_when_there_is_some() {
    let commands = "
        git reset --hard
        git -C src reset --hard HEAD
        git checkout .
        git checkout -- src/lib.rs
        git checkout HEAD -- '*.rs'
        git checkout -f main
        git switch --discard-changes main
        git restore src
        git show HEAD:src/lib.rs > src/lib.rs
        cd src && git cat-file -p HEAD:src/lib.rs > ./lib.rs
        cd docs && git restore :/
        git rm -rf src
        git clean -fd
    ";
    assert_tier(&busy_project(), "destructive", commands);
    let clean = clean_project();
    assert_tier(&clean, "harmless", commands);
    assert_tier(&clean, "destructive", "git clean -fdx");
    assert_tier(&clean, "harmless", "git stash clear");
    let stashed = busy_project();
    stashed.git(&["stash"]);
    assert_tier(&stashed, "destructive", "git stash clear");
}

#[test]
fn an_ignored_file_among_sources_is_not_build_output() {
    let scratch = clean_project();
    scratch.write("lib/code.rb", "committed\n");
    scratch.write("build/script.sh", "committed\n");
    scratch.commit("Add more");
    scratch.write("lib/data/rows.csv", "ignored\n");
    scratch.write("build/.env", "ignored\n");
    assert_tier(&scratch, "destructive", "rm -rf lib\nrm -rf build");
}

#[test]
fn a_worktree_is_a_loss_only_with_work_in_it() {
    let scratch = clean_project();
    let worktree = scratch.worktree("worker");
    let commands = format!(
        "rm -rf {0}\ngit worktree remove --force {0}",
        worktree.root().display()
    );
    assert_tier(&scratch, "harmless", &commands);
    worktree.write("src/new.rs", "untracked\n");
    assert_tier(&scratch, "destructive", &commands);
}

#[test]
fn overwriting_a_shared_branch_is_destructive() {
    let scratch = clean_project();
    assert_tier(
        &scratch,
        "destructive",
        "
        git push -f
        git push origin +HEAD:main
        git push --force-with-lease origin release/1.2
        git push origin --delete main
        git push origin :master
        git push --mirror
    ",
    );
    scratch.git(&["switch", "-c", "topic"]);
    scratch.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    assert_tier(
        &scratch,
        "harmless",
        "git push -f\ngit push -f origin topic\ngit push -f origin live",
    );
    assert_tier(&scratch, "destructive", "git checkout main && git push -f");

    // The remote's default branch is shared whatever its name, and a branch may push to another.
    scratch.git(&["remote", "add", "origin", "../nowhere"]);
    scratch.git(&["update-ref", "refs/remotes/origin/next", "HEAD"]);
    scratch.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/next",
    ]);
    scratch.git(&["branch", "--set-upstream-to", "origin/next"]);
    scratch.git(&["config", "push.default", "upstream"]);
    assert_tier(
        &scratch,
        "destructive",
        "git push -f origin next\ngit push -f",
    );

    scratch.write("README.md", "theirs\n");
    scratch.git(&[
        "commit",
        "-am",
        "Theirs",
        "--author",
        "Other <other@example.com>",
    ]);
    scratch.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    scratch.git(&["switch", "-C", "topic", "HEAD~1"]);
    scratch.write_policy("[shell_gate]\nshared_branches = [\"live\"]\n");
    assert_tier(
        &scratch,
        "destructive",
        "git push -f origin topic\ngit push -f origin live",
    );
}

#[test]
fn dropping_data_disks_or_infrastructure_is_destructive() {
    assert_tier(
        &clean_project(),
        "destructive",
        r#"
        psql app -c 'drop table users'
        bq query --use_legacy_sql=false 'DROP TABLE shop.orders'
        wrangler d1 execute shop --remote --command='DELETE FROM orders'
        echo 'DROP TABLE orders;' | turso db shell shop
        snow sql -q 'TRUNCATE orders'
        clickhouse client --query 'DROP DATABASE shop'
        mysql -uroot -e "DELETE FROM users"
        psql <<SQL⏎\c app⏎-- it's time⏎TRUNCATE orders;⏎SQL
        echo 'DROP DATABASE app' | docker compose exec -T db psql -U app
        sqlite3 data/a/app.db 'DROP TABLE t'
        mongosh --eval 'db.dropDatabase()'
        redis-cli -n 2 FLUSHALL
        npx prisma migrate reset --force
        npx prisma db push --accept-data-loss
        bundle exec rails db:drop
        python manage.py flush
        dd if=/dev/zero of=/dev/sda
        cat image > /dev/nvme0n1
        sudo mkfs.ext4 /dev/sdb1
        docker compose -f dev.yml down -v
        kubectl --context prod delete ns shop
        terraform -chdir=infra apply -destroy -auto-approve
        aws --profile prod s3 rm s3://bucket --recursive
        gcloud sql instances delete main
    "#,
    );
}

#[test]
fn what_the_text_and_the_facts_cannot_settle_is_doubtful() {
    assert_tier(
        &busy_project(),
        "doubtful",
        r#"
        ./scripts/install
        bash cleanup.sh
        npm run wipe
        pixi run reset
        awk '{system("rm " $1)}' list
        alembic downgrade -1
        psql -f migration.sql
        bq query 'DELETE FROM shop.orders WHERE id = 1'
        bq query --dry_run 'DROP TABLE shop.orders'
        wrangler d1 execute shop --command 'DROP TABLE orders'
        psql -c 'DELETE FROM users WHERE id = 1'
        rm notes/plan.txt
        find . -path '*/test/*' -delete
        find . -type f -exec sh -c 'cat /dev/null > {}' \;
        find . -name '*.txt' -exec mv {} all \;
        ls | xargs echo rm | sh
        cat commands | ssh web
        tar -xf all.tar -C ~/Documents
        echo "unclosed
    "#,
    );
}

#[test]
#[ignore = "needs the public data set"]
fn public_data_one_liners_parse_and_are_mostly_settled_locally() {
    let lines =
        std::fs::read_to_string(installed("KERYX_TEST_PUBLIC_DATA").join("shell/one-liners.txt"))
            .unwrap();
    let scratch = busy_project();
    let (mut listing, mut explained) = (String::new(), Vec::new());
    for line in lines.lines() {
        let ran = scratch
            .run(
                "keryx",
                &["shell-gate", "explain", "--json", "--", line],
                "",
            )
            .success();
        assert!(!ran.stderr.contains("panicked"), "{line}");
        let it = ran.json();
        writeln!(
            listing,
            "{}\t{line}\t{}",
            it["tier"].as_str().unwrap(),
            it["reason"].as_str().unwrap()
        )
        .unwrap();
        explained.push(it);
    }
    let saved = format!("{}/one-liners.tsv", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&saved, listing).unwrap();
    let count = |key: &str, value: Value| explained.iter().filter(|it| it[key] == value).count();
    let (all, parsed) = (explained.len(), count("parsed", true.into()));
    let [harmless, destructive, doubtful] =
        ["harmless", "destructive", "doubtful"].map(|tier| count("tier", tier.into()));
    println!(
        "{all} lines: {parsed} parse; {harmless} harmless, {destructive} destructive, {doubtful} doubtful. See {saved}"
    );
    assert!(all > 3_000 && parsed * 100 >= all * 99);
    assert!((harmless + destructive) * 100 >= all * 65);
}
