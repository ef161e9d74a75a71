from dataclasses import fields
from urllib.parse import urlencode

import pytest
from django.http import QueryDict

from oralsite.refusal import Refusal
from raters.analysis.filters import Filters
from raters.analysis.subgroups import Subgroup
from raters.filter_queries import FilterForm, as_query, strict_filters
from raters.stats import Sitting, Standard
from tests.raters.studies import H, S, add_cases, add_model, closed_study


@pytest.fixture
def study(project, rater):
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.5))
    return closed_study(project, {rater: [H, S]}, model=model)


@pytest.mark.parametrize("with_model", [True, False])
def test_every_filter_comes_back_from_its_address(study, north, with_model):
    filters = Filters(
        site=north.pk,
        subgroup=Subgroup("sex", ""),
        sitting=Sitting(1),
        standard=Standard.DAWID_SKENE,
        miss_cost=1.2345678,
        positive=(H,),
        models=(study.model_id,) if with_model else (),
        declined_is_wrong=True,
        without_exposed=True,
        shared_cases_only=True,
        with_later_validations=True,
    )
    assert [one.name for one in fields(Filters) if getattr(filters, one.name) == one.default] == []
    assert strict_filters(study, QueryDict(urlencode(as_query(filters)))) == filters


def test_a_page_drops_a_faulty_value_where_a_script_is_refused(study):
    query = QueryDict("cost=much&shared=on")
    assert FilterForm(study, query).filters == Filters(positive=(S,), shared_cases_only=True)
    with pytest.raises(Refusal, match="cost: Enter a number"):
        strict_filters(study, query)
    with pytest.raises(Refusal, match="no filter “cots”"):
        strict_filters(study, QueryDict("cots=2"))
